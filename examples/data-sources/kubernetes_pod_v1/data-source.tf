data "kubernetes_pod_v1" "shell" {
  metadata {
    name      = "shell"
    namespace = "shop"
  }
}

output "shell" {
  value = data.kubernetes_pod_v1.shell.status
}
