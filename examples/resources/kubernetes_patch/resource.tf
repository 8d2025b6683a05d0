resource "kubernetes_patch" "prefix_delegation" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "DaemonSet"
    metadata   = { name = "aws-node", namespace = "kube-system" }
    spec = { template = { spec = { containers = [{
      name = "aws-node"
      env  = [{ name = "ENABLE_PREFIX_DELEGATION", value = "true" }]
    }] } } }
  }
}
