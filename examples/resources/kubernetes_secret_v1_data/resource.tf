resource "kubernetes_secret_v1_data" "login" {
  metadata {
    name      = "login"
    namespace = "shop"
  }
  data = { user = "shop" }
}
