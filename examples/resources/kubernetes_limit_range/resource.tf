resource "kubernetes_limit_range" "shop" {
  metadata {
    name      = "shop"
    namespace = "shop"
  }
  spec {
    limit {
      type            = "Container"
      default         = { memory = "512Mi" }
      default_request = { memory = "256Mi" }
    }
  }
}
