# A cluster and its objects in one configuration, with no provider block.

terraform {
  required_providers {
    kubernetes = { source = "kubemorph/kubernetes" }
  }
}

variable "host" { type = string }
variable "ca_certificate" { type = string }

variable "credential_command" {
  description = "A credential plugin and its arguments, such as [\"gke-gcloud-auth-plugin\"]."
  type        = list(string)
}

variable "namespace" { default = "default" }
variable "release" { default = "1" }

variable "teams" {
  type    = set(string)
  default = ["red", "blue"]
}

# These two stand in for your cloud provider's cluster and node pool. As with
# theirs, the outputs are unknown in a plan that creates or changes the cluster.
resource "terraform_data" "cluster" {
  input = { host = var.host, ca_certificate = var.ca_certificate, release = var.release }
}

resource "terraform_data" "node_pool" {
  triggers_replace = terraform_data.cluster.output.release
}

locals {
  kube_config = {
    host                   = terraform_data.cluster.output.host
    cluster_ca_certificate = terraform_data.cluster.output.ca_certificate
    exec = {
      api_version = "client.authentication.k8s.io/v1beta1"
      command     = var.credential_command[0]
      args        = slice(var.credential_command, 1, length(var.credential_command))
    }
  }
}

resource "kubernetes_manifest" "team" {
  for_each    = var.teams
  depends_on  = [terraform_data.node_pool]
  kube_config = local.kube_config

  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "team-${each.key}", namespace = var.namespace }
    data       = { colour = each.key }
  }
}
