data "kubernetes_service_v1" "web" {
  metadata {
    name      = "web"
    namespace = "shop"
  }
}

output "address" {
  value = data.kubernetes_service_v1.web.spec[0].cluster_ip
}
