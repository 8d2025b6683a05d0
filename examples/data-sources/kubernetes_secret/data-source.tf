data "kubernetes_secret" "login" {
  metadata {
    name      = "login"
    namespace = "shop"
  }
}

output "type" {
  value = data.kubernetes_secret.login.type
}
