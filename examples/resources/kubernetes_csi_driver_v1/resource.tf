resource "kubernetes_csi_driver_v1" "disks" {
  metadata {
    name = "disks.example.com"
  }
  spec {
    attach_required = true
  }
}
