data "kubernetes_mutating_webhook_configuration_v1" "pods" {
  metadata {
    name = "pods"
  }
}

output "pods" {
  value = data.kubernetes_mutating_webhook_configuration_v1.pods.webhook[*].name
}
