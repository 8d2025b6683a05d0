resource "kubernetes_runtime_class_v1" "sandbox" {
  metadata {
    name = "sandbox"
  }
  handler = "runsc"
}
