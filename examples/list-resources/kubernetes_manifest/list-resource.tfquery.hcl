list "kubernetes_manifest" "deployments" {
  provider = kubernetes
  limit    = 1000
  config {
    api_version = "apps/v1"
    kind        = "Deployment"
    namespace   = "shop"
  }
}
