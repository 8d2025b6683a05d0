resource "kubernetes_manifest" "web" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "web", namespace = "shop" }
    spec = {
      replicas = 2
      selector = { matchLabels = { app = "web" } }
      template = {
        metadata = { labels = { app = "web" } }
        spec     = { containers = [{ name = "web", image = "example.com/web:1.4" }] }
      }
    }
  }

  # An autoscaler takes this over.
  computed_fields = ["spec.replicas"]

  wait {
    rollout = true
  }
}
