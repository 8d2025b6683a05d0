resource "kubernetes_token_request_v1" "robot" {
  metadata {
    name      = "robot"
    namespace = "shop"
  }
  spec {
    audiences          = ["vault"]
    expiration_seconds = 3600
  }
}
