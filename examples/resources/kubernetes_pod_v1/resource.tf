resource "kubernetes_pod_v1" "shell" {
  metadata {
    name      = "shell"
    namespace = "shop"
  }
  spec {
    container {
      name  = "shell"
      image = "example.com/shell:1.4"
    }
  }
}
