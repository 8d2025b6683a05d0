data "kubernetes_endpoints_v1" "ledger" {
  metadata {
    name      = "ledger"
    namespace = "shop"
  }
}

output "ledger" {
  value = data.kubernetes_endpoints_v1.ledger.subset
}
