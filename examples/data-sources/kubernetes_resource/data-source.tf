data "kubernetes_resource" "settings" {
  api_version = "v1"
  kind        = "ConfigMap"

  metadata {
    name      = "settings"
    namespace = "shop"
  }
}

output "has_settings" {
  value = data.kubernetes_resource.settings.object != null
}
