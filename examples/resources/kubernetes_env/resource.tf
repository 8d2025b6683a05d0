resource "kubernetes_env" "debug" {
  api_version = "apps/v1"
  kind        = "Deployment"
  container   = "web"
  metadata {
    name      = "web"
    namespace = "shop"
  }
  env {
    name  = "LOG_LEVEL"
    value = "debug"
  }
}
