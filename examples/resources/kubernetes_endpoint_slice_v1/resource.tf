resource "kubernetes_endpoint_slice_v1" "ledger" {
  metadata {
    name      = "ledger"
    namespace = "shop"
    labels    = { "kubernetes.io/service-name" = "ledger" }
  }
  address_type = "IPv4"
  endpoint {
    addresses = ["192.0.2.10"]
  }
  port {
    port         = 5432
    app_protocol = "postgresql"
  }
}
