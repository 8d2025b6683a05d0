resource "kubernetes_cluster_role_binding" "auditors" {
  metadata {
    name = "auditors"
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = "view"
  }
  subject {
    kind = "Group"
    name = "auditors"
  }
}
