resource "kubernetes_persistent_volume_claim" "uploads" {
  metadata {
    name      = "uploads"
    namespace = "shop"
  }
  spec {
    access_modes = ["ReadWriteOnce"]
    resources {
      requests = { storage = "10Gi" }
    }
  }
}
