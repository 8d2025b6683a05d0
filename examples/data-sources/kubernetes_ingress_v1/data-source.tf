data "kubernetes_ingress_v1" "web" {
  metadata {
    name      = "web"
    namespace = "shop"
  }
}

output "hosts" {
  value = data.kubernetes_ingress_v1.web.spec[0].rule[*].host
}
