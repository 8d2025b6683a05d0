variable "password" {
  type      = string
  ephemeral = true
}

resource "kubernetes_secret_v1" "login" {
  metadata {
    name      = "login"
    namespace = "shop"
  }

  # Raise the revision to send a new password.
  data_wo          = { password = var.password }
  data_wo_revision = 1
}
