resource "kubernetes_cleanup" "old_agent" {
  when = "create"
  objects {
    api_version = "apps/v1"
    kind        = "DaemonSet"
    namespace   = "default"
    name        = "old-agent"
  }
}
