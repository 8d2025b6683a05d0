# A YAML file as one resource. The order of its documents does not matter.
resource "kubernetes_bundle" "greeter" {
  yaml      = file("${path.module}/greeter.yaml")
  namespace = kubernetes_manifest.namespace.object.metadata.name
}
