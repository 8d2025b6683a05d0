data "kubernetes_server_version" "this" {}

output "kubernetes" {
  value = data.kubernetes_server_version.this.version
}
