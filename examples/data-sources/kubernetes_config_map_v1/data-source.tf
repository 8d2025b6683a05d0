data "kubernetes_config_map_v1" "settings" {
  metadata {
    name      = "settings"
    namespace = "shop"
  }
}

output "log_level" {
  value = data.kubernetes_config_map_v1.settings.data["log_level"]
}
