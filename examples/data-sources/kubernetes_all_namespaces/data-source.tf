data "kubernetes_all_namespaces" "all" {}

output "namespaces" {
  value = data.kubernetes_all_namespaces.all.namespaces
}
