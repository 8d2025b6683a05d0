data "kubernetes_secret_v1" "login" {
  metadata {
    name      = "login"
    namespace = "shop"
  }
}

output "type" {
  value = data.kubernetes_secret_v1.login.type
}
