resource "kubernetes_priority_class" "checkout" {
  metadata {
    name = "checkout"
  }
  value       = 1000
  description = "For pods that take payments."
}
