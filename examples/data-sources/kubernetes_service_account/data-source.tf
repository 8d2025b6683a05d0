data "kubernetes_service_account" "web" {
  metadata {
    name      = "web"
    namespace = "shop"
  }
}

output "pull_secrets" {
  value = data.kubernetes_service_account.web.image_pull_secret[*].name
}
