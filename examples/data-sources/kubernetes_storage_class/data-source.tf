data "kubernetes_storage_class" "fast" {
  metadata {
    name = "fast"
  }
}

output "driver" {
  value = data.kubernetes_storage_class.fast.storage_provisioner
}
