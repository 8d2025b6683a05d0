resource "kubernetes_job_v1" "migrate" {
  metadata {
    name      = "migrate"
    namespace = "shop"
  }
  spec {
    backoff_limit = 2
    template {
      metadata {}
      spec {
        container {
          name  = "migrate"
          image = "example.com/migrate:1.4"
        }
      }
    }
  }
  timeouts {
    create = "10m"
  }
}
