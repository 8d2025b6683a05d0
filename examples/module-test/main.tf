terraform {
  required_providers {
    kubernetes = { source = "kubemorph/kubernetes" }
  }
}

variable "team" {
  type = string
}

variable "pods" {
  type    = number
  default = 10
}

resource "kubernetes_manifest" "namespace" {
  manifest = {
    apiVersion = "v1"
    kind       = "Namespace"
    metadata   = { name = "team-${var.team}", labels = { team = var.team } }
  }
}

resource "kubernetes_bundle" "limits" {
  namespace = kubernetes_manifest.namespace.object.metadata.name
  yaml = yamlencode({
    apiVersion = "v1"
    kind       = "ResourceQuota"
    metadata   = { name = "pods" }
    spec       = { hard = { pods = var.pods } }
  })
}

output "namespace_uid" {
  value = kubernetes_manifest.namespace.object.metadata.uid
}
