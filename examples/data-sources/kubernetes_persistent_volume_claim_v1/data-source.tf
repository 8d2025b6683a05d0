data "kubernetes_persistent_volume_claim_v1" "uploads" {
  metadata {
    name      = "uploads"
    namespace = "shop"
  }
}

output "volume" {
  value = data.kubernetes_persistent_volume_claim_v1.uploads.spec[0].volume_name
}
