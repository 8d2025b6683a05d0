resource "kubernetes_ingress_class" "public" {
  metadata {
    name = "public"
  }
  spec {
    controller = "example.com/ingress"
  }
}
