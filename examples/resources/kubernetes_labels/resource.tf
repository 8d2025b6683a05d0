resource "kubernetes_labels" "default" {
  api_version = "v1"
  kind        = "Namespace"
  metadata {
    name = "default"
  }
  labels = { "pod-security.kubernetes.io/enforce" = "baseline" }
}
