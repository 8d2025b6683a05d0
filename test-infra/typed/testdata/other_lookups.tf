# Each data source reads an object of workloads.tf or others.tf.

data "kubernetes_pod_v1" "found" {
  metadata {
    name      = kubernetes_pod_v1.full.metadata[0].name
    namespace = var.ns
  }
  depends_on = [kubernetes_pod_v1.full]
}

data "kubernetes_persistent_volume_v1" "found" {
  metadata {
    name = kubernetes_persistent_volume_v1.full.metadata[0].name
  }
  depends_on = [kubernetes_persistent_volume_v1.full]
}

data "kubernetes_mutating_webhook_configuration_v1" "found" {
  metadata {
    name = kubernetes_mutating_webhook_configuration_v1.full.metadata[0].name
  }
  depends_on = [kubernetes_mutating_webhook_configuration_v1.full]
}

data "kubernetes_endpoints_v1" "found" {
  metadata {
    name      = kubernetes_endpoints_v1.full.metadata[0].name
    namespace = var.ns
  }
  depends_on = [kubernetes_endpoints_v1.full]
}

data "kubernetes_endpoint_slice_v1" "found" {
  metadata {
    name      = kubernetes_endpoint_slice_v1.full.metadata[0].name
    namespace = var.ns
  }
  depends_on = [kubernetes_endpoint_slice_v1.full]
}
