resource "kubernetes_endpoints_v1" "ledger" {
  metadata {
    name      = "ledger"
    namespace = "shop"
  }
  subset {
    address {
      ip = "192.0.2.10"
    }
    port {
      port = 5432
    }
  }
}
