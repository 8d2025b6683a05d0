data "kubernetes_namespace_v1" "shop" {
  metadata {
    name = "shop"
  }
}

output "uid" {
  value = data.kubernetes_namespace_v1.shop.metadata[0].uid
}
