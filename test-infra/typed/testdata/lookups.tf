# Each data source reads an object of full.tf, and one that does not exist.

data "kubernetes_config_map_v1" "each" {
  for_each = { found = kubernetes_config_map_v1.full.metadata[0].name, missing = "missing" }
  metadata {
    name      = each.value
    namespace = var.ns
  }
  depends_on = [kubernetes_config_map_v1.full]
}

data "kubernetes_secret_v1" "each" {
  for_each = { found = kubernetes_secret_v1.full.metadata[0].name, missing = "missing" }
  metadata {
    name      = each.value
    namespace = var.ns
  }
  binary_data = { "blob${var.step}" = "" }
  depends_on  = [kubernetes_secret_v1.full]
}

data "kubernetes_service_account_v1" "each" {
  for_each = { found = kubernetes_service_account_v1.full.metadata[0].name, missing = "missing" }
  metadata {
    name      = each.value
    namespace = var.ns
  }
  depends_on = [kubernetes_service_account_v1.full]
}

data "kubernetes_service_v1" "each" {
  for_each = { found = kubernetes_service_v1.full.metadata[0].name, missing = "missing" }
  metadata {
    name      = each.value
    namespace = var.ns
  }
  depends_on = [kubernetes_service_v1.full]
}

data "kubernetes_ingress_v1" "each" {
  for_each = { found = kubernetes_ingress_v1.full.metadata[0].name, missing = "missing" }
  metadata {
    name      = each.value
    namespace = var.ns
  }
  depends_on = [kubernetes_ingress_v1.full]
}

data "kubernetes_persistent_volume_claim_v1" "each" {
  for_each = { found = kubernetes_persistent_volume_claim_v1.full.metadata[0].name, missing = "missing" }
  metadata {
    name      = each.value
    namespace = var.ns
  }
  depends_on = [kubernetes_persistent_volume_claim_v1.full]
}

data "kubernetes_namespace_v1" "each" {
  for_each = { found = kubernetes_namespace_v1.full.metadata[0].name, missing = "missing" }
  metadata { name = each.value }
  depends_on = [kubernetes_namespace_v1.full]
}

data "kubernetes_storage_class_v1" "each" {
  for_each = { found = kubernetes_storage_class_v1.full.metadata[0].name, missing = "missing" }
  metadata { name = each.value }
  depends_on = [kubernetes_storage_class_v1.full]
}
