resource "kubernetes_node_taint" "gpu" {
  metadata {
    name = "node-7"
  }
  taint {
    key    = "pool"
    value  = "gpu"
    effect = "NoSchedule"
  }
}
