resource "kubernetes_persistent_volume_v1" "archive" {
  metadata {
    name = "archive"
  }
  spec {
    capacity     = { storage = "100Gi" }
    access_modes = ["ReadWriteMany"]
    persistent_volume_source {
      nfs {
        server = "files.example.com"
        path   = "/archive"
      }
    }
  }
}
