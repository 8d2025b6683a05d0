ephemeral "kubernetes_token_request_v1" "deployer" {
  metadata {
    name      = "deployer"
    namespace = "shop"
  }
  spec {
    audiences          = ["vault"]
    expiration_seconds = 600
  }
}
