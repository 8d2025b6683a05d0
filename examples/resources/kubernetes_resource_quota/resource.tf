resource "kubernetes_resource_quota" "shop" {
  metadata {
    name      = "shop"
    namespace = "shop"
  }
  spec {
    hard = { pods = 20, "requests.memory" = "16Gi" }
  }
}
