data "kubernetes_config_map" "settings" {
  metadata {
    name      = "settings"
    namespace = "shop"
  }
}

output "log_level" {
  value = data.kubernetes_config_map.settings.data["log_level"]
}
