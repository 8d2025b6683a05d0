resource "kubernetes_cluster_role_v1" "node_reader" {
  metadata {
    name = "node-reader"
  }
  rule {
    api_groups = [""]
    resources  = ["nodes"]
    verbs      = ["get", "list"]
  }
}
