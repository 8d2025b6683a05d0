terraform {
  required_providers {
    helm = { source = "kubemorph/helm" }
  }
}

provider "helm" {
  kubernetes = {
    config_path = "~/.kube/config"
  }
}
