data "kubernetes_service_account_v1" "web" {
  metadata {
    name      = "web"
    namespace = "shop"
  }
}

output "pull_secrets" {
  value = data.kubernetes_service_account_v1.web.image_pull_secret[*].name
}
