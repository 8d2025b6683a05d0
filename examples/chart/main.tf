# Installs the chart in ./shop as a release. Its migration runs before the install and before each upgrade:
#
#   terraform apply -var kubeconfig=FILE
#   terraform apply -var kubeconfig=FILE -var schema_version=2

terraform {
  required_providers {
    helm = { source = "kubemorph/helm" }
  }
}

variable "kubeconfig" {
  description = "Path of the kubeconfig whose current context is the cluster to use."
  type        = string
}

variable "namespace" {
  description = "The release's namespace, which is created if need be."
  type        = string
  default     = "shop"
}

variable "schema_version" {
  description = "The version that the migration brings the database to."
  type        = number
  default     = 1
}

provider "helm" {
  kubernetes = {
    config_path = var.kubeconfig
  }
}

resource "helm_release" "shop" {
  name             = "shop"
  namespace        = var.namespace
  create_namespace = true
  chart            = "${path.module}/shop"
  values           = [yamlencode({ schemaVersion = var.schema_version })]
}

output "revision" {
  value = helm_release.shop.metadata.revision
}
