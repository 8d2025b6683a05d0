resource "kubernetes_network_policy_v1" "own_namespace" {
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
