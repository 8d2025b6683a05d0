data "kubernetes_storage_class_v1" "fast" {
  metadata {
    name = "fast"
  }
}

output "driver" {
  value = data.kubernetes_storage_class_v1.fast.storage_provisioner
}
