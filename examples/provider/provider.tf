terraform {
  required_providers {
    kubernetes = { source = "kubemorph/kubernetes" }
  }
}

provider "kubernetes" {
  config_path    = "~/.kube/config"
  config_context = "staging"
}
