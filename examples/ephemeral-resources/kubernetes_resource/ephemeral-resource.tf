ephemeral "kubernetes_resource" "login" {
  api_version = "v1"
  kind        = "Secret"
  metadata {
    name      = "login"
    namespace = "database"
  }
}

resource "kubernetes_manifest" "copy" {
  manifest             = { apiVersion = "v1", kind = "Secret", metadata = { name = "login", namespace = "shop" } }
  manifest_wo          = { data = ephemeral.kubernetes_resource.login.object.data }
  manifest_wo_revision = 1
}
