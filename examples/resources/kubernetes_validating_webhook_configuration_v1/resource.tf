resource "kubernetes_validating_webhook_configuration_v1" "pods" {
  metadata {
    name = "pods"
  }
  webhook {
    name                      = "pods.example.com"
    admission_review_versions = ["v1"]
    side_effects              = "None"
    client_config {
      service {
        name      = "hook"
        namespace = "shop"
      }
    }
    rule {
      operations   = ["CREATE"]
      api_groups   = [""]
      api_versions = ["v1"]
      resources    = ["pods"]
    }
  }
}
