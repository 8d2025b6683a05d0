terraform {
  required_providers {
    kubectl = { source = "kubemorph/kubectl" }
  }
}

provider "kubectl" {
  config_path = "~/.kube/config"
}
