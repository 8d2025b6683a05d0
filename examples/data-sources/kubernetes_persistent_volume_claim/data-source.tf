data "kubernetes_persistent_volume_claim" "uploads" {
  metadata {
    name      = "uploads"
    namespace = "shop"
  }
}

output "volume" {
  value = data.kubernetes_persistent_volume_claim.uploads.spec[0].volume_name
}
