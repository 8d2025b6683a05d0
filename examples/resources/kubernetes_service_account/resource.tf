resource "kubernetes_service_account" "web" {
  metadata {
    name      = "web"
    namespace = "shop"
  }
  image_pull_secret {
    name = "registry"
  }
}
