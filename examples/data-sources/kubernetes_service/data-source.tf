data "kubernetes_service" "web" {
  metadata {
    name      = "web"
    namespace = "shop"
  }
}

output "address" {
  value = data.kubernetes_service.web.spec[0].cluster_ip
}
