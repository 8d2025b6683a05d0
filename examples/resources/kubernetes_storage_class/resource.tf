resource "kubernetes_storage_class" "fast" {
  metadata {
    name = "fast"
  }
  storage_provisioner = "disk.example.com"
  volume_binding_mode = "WaitForFirstConsumer"
  parameters          = { type = "ssd" }
}
