resource "kubernetes_config_map_v1_data" "settings" {
  metadata {
    name      = "settings"
    namespace = "shop"
  }
  data  = { log_level = "debug" }
  force = true
}
