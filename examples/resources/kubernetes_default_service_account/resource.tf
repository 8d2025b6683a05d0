resource "kubernetes_default_service_account" "shop" {
  metadata {
    namespace = "shop"
  }
  automount_service_account_token = false
}
