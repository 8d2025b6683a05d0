resource "kubernetes_wait" "ingress" {
  api_version = "v1"
  kind        = "Service"
  name        = "ingress-nginx-controller"
  namespace   = "ingress-nginx"

  wait {
    ready = true
  }
}

output "address" {
  value = kubernetes_wait.ingress.object.status.loadBalancer.ingress[0].ip
}
