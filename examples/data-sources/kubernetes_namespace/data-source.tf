data "kubernetes_namespace" "shop" {
  metadata {
    name = "shop"
  }
}

output "uid" {
  value = data.kubernetes_namespace.shop.metadata[0].uid
}
