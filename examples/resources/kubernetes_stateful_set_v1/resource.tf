resource "kubernetes_stateful_set_v1" "store" {
  metadata {
    name      = "store"
    namespace = "shop"
  }
  spec {
    replicas     = 3
    service_name = "store"
    selector {
      match_labels = { app = "store" }
    }
    template {
      metadata {
        labels = { app = "store" }
      }
      spec {
        container {
          name  = "store"
          image = "example.com/store:1.4"
          volume_mount {
            name       = "data"
            mount_path = "/data"
          }
        }
      }
    }
    volume_claim_template {
      metadata {
        name = "data"
      }
      spec {
        access_modes = ["ReadWriteOnce"]
        resources {
          requests = { storage = "10Gi" }
        }
      }
    }
  }
}
