# Shaped like cert-manager's Issuer, in a group of its own so that it cannot clash with a real one.
resource "kubernetes_manifest" "issuer_crd" {
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "issuers.quickstart.example.com" }
    spec = {
      group = "quickstart.example.com"
      scope = "Namespaced"
      names = { kind = "Issuer", plural = "issuers" }
      versions = [{
        name    = "v1"
        served  = true
        storage = true
        schema = {
          openAPIV3Schema = {
            type = "object"
            properties = {
              spec = {
                type = "object"
                properties = {
                  ca = {
                    type       = "object"
                    properties = { secretName = { type = "string" } }
                  }
                  selfSigned = {
                    type       = "object"
                    properties = { crlDistributionPoints = { type = "array", items = { type = "string" } } }
                  }
                }
              }
            }
          }
        }
      }]
    }
  }
}

# A kind with no schema: the server keeps whatever fields it is given.
resource "kubernetes_manifest" "node_pool_crd" {
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "nodepools.quickstart.example.com" }
    spec = {
      group = "quickstart.example.com"
      scope = "Namespaced"
      names = { kind = "NodePool", plural = "nodepools" }
      versions = [{
        name    = "v1"
        served  = true
        storage = true
        schema = {
          openAPIV3Schema = { type = "object", "x-kubernetes-preserve-unknown-fields" = true }
        }
      }]
    }
  }
}
