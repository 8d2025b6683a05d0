resource "kubernetes_priority_class_v1" "checkout" {
  metadata {
    name = "checkout"
  }
  value       = 1000
  description = "For pods that take payments."
}
