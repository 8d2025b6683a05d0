resource "kubernetes_service_account_v1" "web" {
  metadata {
    name      = "web"
    namespace = "shop"
  }
  image_pull_secret {
    name = "registry"
  }
}
