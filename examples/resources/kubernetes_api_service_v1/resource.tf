resource "kubernetes_api_service_v1" "metrics" {
  metadata {
    name = "v1.metrics.example.com"
  }
  spec {
    group                  = "metrics.example.com"
    version                = "v1"
    group_priority_minimum = 100
    version_priority       = 100
    service {
      name      = "metrics"
      namespace = "shop"
    }
  }
}
