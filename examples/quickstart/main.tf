# A namespace, two custom kinds, an object of each and a bundle, all in one apply.

resource "kubernetes_manifest" "namespace" {
  manifest = {
    apiVersion = "v1"
    kind       = "Namespace"
    metadata   = { name = "kubemorph-quickstart" }
  }
}

# An empty object that means something: selfSigned = {} chooses the type of issuer.
resource "kubernetes_manifest" "issuer" {
  depends_on = [kubernetes_manifest.issuer_crd]

  manifest = {
    apiVersion = "quickstart.example.com/v1"
    kind       = "Issuer"
    metadata = {
      name      = "self-signed"
      namespace = kubernetes_manifest.namespace.object.metadata.name
    }
    spec = { selfSigned = {} }
  }
}

# A list inside a list, in a kind that has no schema to say so.
resource "kubernetes_manifest" "node_pool" {
  depends_on = [kubernetes_manifest.node_pool_crd]

  manifest = {
    apiVersion = "quickstart.example.com/v1"
    kind       = "NodePool"
    metadata = {
      name      = "workers"
      namespace = kubernetes_manifest.namespace.object.metadata.name
    }
    spec = { securityGroups = [["sg-1"]] }
  }
}

# object is what the server holds, with what it filled in.
output "issuer_uid" {
  value = kubernetes_manifest.issuer.object.metadata.uid
}

output "issuer_spec" {
  value = kubernetes_manifest.issuer.object.spec
}

output "security_groups" {
  value = kubernetes_manifest.node_pool.object.spec.securityGroups
}
