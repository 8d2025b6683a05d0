resource "kubernetes_horizontal_pod_autoscaler_v1" "web" {
  metadata {
    name      = "web"
    namespace = "shop"
  }
  spec {
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "web"
    }
    max_replicas                      = 10
    target_cpu_utilization_percentage = 70
  }
}
