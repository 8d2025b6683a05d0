resource "kubernetes_network_policy" "own_namespace" {
  metadata {
    name      = "own-namespace"
    namespace = "shop"
  }
  spec {
    policy_types = ["Ingress"]
    pod_selector {}
    ingress {
      from {
        pod_selector {}
      }
    }
  }
}
