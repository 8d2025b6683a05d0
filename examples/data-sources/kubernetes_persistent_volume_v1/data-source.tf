data "kubernetes_persistent_volume_v1" "archive" {
  metadata {
    name = "archive"
  }
}

output "archive" {
  value = data.kubernetes_persistent_volume_v1.archive.spec[0].capacity.storage
}
