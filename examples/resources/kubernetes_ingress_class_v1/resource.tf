resource "kubernetes_ingress_class_v1" "public" {
  metadata {
    name = "public"
  }
  spec {
    controller = "example.com/ingress"
  }
}
