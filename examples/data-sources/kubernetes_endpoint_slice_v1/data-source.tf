data "kubernetes_endpoint_slice_v1" "ledger" {
  metadata {
    name      = "ledger"
    namespace = "shop"
  }
}

output "ledger" {
  value = data.kubernetes_endpoint_slice_v1.ledger.endpoint[*].addresses
}
