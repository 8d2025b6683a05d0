terraform {
  required_providers {
    kubernetes = { source = "kubemorph/kubernetes" }
  }
}

variable "kubeconfig" {
  description = "Path of the kubeconfig whose current context is the cluster to use."
  type        = string
}

provider "kubernetes" {
  config_path = var.kubeconfig
}
