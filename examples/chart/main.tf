# Installs the chart in ./shop as a bundle. Its migration runs before the install and before each upgrade:
#
#   terraform apply -var kubeconfig=FILE
#   terraform apply -var kubeconfig=FILE -var schema_version=2

terraform {
  required_providers {
    kubernetes = { source = "kubemorph/kubernetes" }
    helm       = { source = "hashicorp/helm", version = "~> 3.0" }
  }
}

variable "kubeconfig" {
  description = "Path of the kubeconfig whose current context is the cluster to use."
  type        = string
}

variable "namespace" {
  description = "A namespace that exists."
  type        = string
  default     = "default"
}

variable "schema_version" {
  description = "The version that the migration brings the database to."
  type        = number
  default     = 1
}

provider "kubernetes" {
  config_path = var.kubeconfig
}

# This only renders, and needs no cluster.
data "helm_template" "shop" {
  name      = "shop"
  namespace = var.namespace
  chart     = "${path.module}/shop"
  values    = [yamlencode({ schemaVersion = var.schema_version })]
}

resource "kubernetes_bundle" "shop" {
  yaml      = data.helm_template.shop.manifest
  namespace = var.namespace

  # What the chart has no value for.
  patches = [{
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "shop" }
    spec = {
      replicas = 2
      template = { spec = {
        tolerations = [{ key = "spot", operator = "Exists" }]
        containers  = [{ name = "web", env = [{ name = "TZ", value = "Europe/Oslo" }] }]
      } }
    }
  }]

  wait { ready = true }
}
