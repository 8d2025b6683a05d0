output "manifest" {
  value = provider::kubernetes::manifest_decode("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
}
