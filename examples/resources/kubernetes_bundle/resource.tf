resource "kubernetes_bundle" "reports" {
  namespace = "reports"

  # Usually file("${path.module}/install.yaml").
  yaml = <<-YAML
    apiVersion: v1
    kind: Namespace
    metadata:
      name: reports
    ---
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      name: reporter
  YAML

  wait {
    ready = true
  }
}
