data "kubernetes_resources" "web_pods" {
  api_version    = "v1"
  kind           = "Pod"
  all_namespaces = true
  label_selector = "app=web"
}

output "phases" {
  value = data.kubernetes_resources.web_pods.objects[*].status.phase
}
