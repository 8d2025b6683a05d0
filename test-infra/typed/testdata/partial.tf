# The objects come from targets.yaml. Each resource also sets a key that its object has already.
resource "kubernetes_labels" "namespaced" {
  api_version = "v1"
  kind        = "ConfigMap"
  metadata {
    name      = "target"
    namespace = var.ns
  }
  labels        = merge(local.labels, { shared = "yes" })
  field_manager = "labeller"
}

resource "kubernetes_labels" "cluster_wide" {
  api_version = "v1"
  kind        = "Namespace"
  metadata { name = var.ns }
  labels = local.labels
}

resource "kubernetes_annotations" "scheduled" {
  api_version = "batch/v1"
  kind        = "CronJob"
  metadata {
    name      = "target"
    namespace = var.ns
  }
  annotations          = local.labels
  template_annotations = local.labels
}

resource "kubernetes_config_map_v1_data" "forced" {
  metadata {
    name      = "target"
    namespace = var.ns
  }
  data  = merge(local.labels, { shared = "yes", taken = "ours" })
  force = true
}

resource "kubernetes_secret_v1_data" "plain" {
  metadata {
    name      = "target"
    namespace = var.ns
  }
  data = merge(local.labels, { shared = "yes" })
}
