resource "kubernetes_limit_range_v1" "shop" {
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
