# The other kinds with every argument set. Step 1 changes them. It needs workloads.tf.
locals {
  group = "${var.ns}.example.test"
}

resource "kubernetes_horizontal_pod_autoscaler_v1" "full" {
  metadata {
    name        = "one"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "absent${var.step}"
    }
    min_replicas                      = 2
    max_replicas                      = 5 + var.step
    target_cpu_utilization_percentage = 50 + var.step
  }
}

resource "kubernetes_horizontal_pod_autoscaler" "full" {
  metadata {
    name        = "any"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "absent${var.step}"
    }
    min_replicas                      = 2
    max_replicas                      = 5 + var.step
    target_cpu_utilization_percentage = 50 + var.step
  }
}

resource "kubernetes_horizontal_pod_autoscaler_v2" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
  spec {
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "absent${var.step}"
    }
    min_replicas = 2
    max_replicas = 5 + var.step
  }
}

resource "kubernetes_horizontal_pod_autoscaler_v2" "full" {
  metadata {
    name        = "two"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "absent${var.step}"
    }
    min_replicas = 2
    max_replicas = 5 + var.step
    metric {
      type = "Resource"
      resource {
        name = "cpu"
        target {
          type                = "Utilization"
          average_utilization = 50 + var.step
        }
      }
    }
    metric {
      type = "ContainerResource"
      container_resource {
        name      = "memory"
        container = "main"
        target {
          type          = "AverageValue"
          average_value = "${1 + var.step}Gi"
        }
      }
    }
    metric {
      type = "Pods"
      pods {
        metric {
          name = "m${var.step}"
          selector {
            match_labels = { a = "b" }
          }
        }
        target {
          type          = "AverageValue"
          average_value = "1k"
        }
      }
    }
    metric {
      type = "Object"
      object {
        metric {
          name = "m${var.step}"
          selector {
            match_labels = { a = "b" }
          }
        }
        described_object {
          api_version = "v1"
          kind        = "Service"
          name        = "s"
        }
        target {
          type  = "Value"
          value = "2"
        }
      }
    }
    metric {
      type = "External"
      external {
        metric {
          name = "m${var.step}"
          selector {
            match_labels = { a = "b" }
          }
        }
        target {
          type  = "Value"
          value = "3"
        }
      }
    }
    behavior {
      scale_up {
        select_policy                = "Min"
        stabilization_window_seconds = 10 + var.step
        policy {
          type           = "Pods"
          value          = 1 + var.step
          period_seconds = 60
        }
      }
      scale_down {
        select_policy                = "Min"
        stabilization_window_seconds = 10 + var.step
        policy {
          type           = "Pods"
          value          = 1 + var.step
          period_seconds = 60
        }
      }
    }
  }
}

resource "kubernetes_persistent_volume_v1" "full" {
  metadata {
    name        = "${var.ns}-full"
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    capacity                         = { storage = "${1 + var.step}Gi" }
    access_modes                     = ["ReadWriteOnce", "ReadOnlyMany"]
    storage_class_name               = "c${var.step}"
    volume_mode                      = "Block"
    persistent_volume_reclaim_policy = var.step == 0 ? "Delete" : "Retain"
    claim_ref {
      name      = "absent${var.step}"
      namespace = var.ns
    }
    node_affinity {
      required {
        node_selector_term {
          match_expressions {
            key      = "zone"
            operator = "In"
            values   = ["north", "z", "south"]
          }
          match_fields {
            key      = "metadata.name"
            operator = "NotIn"
            values   = ["n"]
          }
        }
      }
    }
    persistent_volume_source {
      csi {
        driver            = local.group
        volume_handle     = "h"
        fs_type           = "xfs"
        read_only         = true
        volume_attributes = { a = "b" }
        controller_publish_secret_ref {
          name      = "s"
          namespace = var.ns
        }
        controller_expand_secret_ref {
          name      = "s"
          namespace = var.ns
        }
        node_stage_secret_ref {
          name      = "s"
          namespace = var.ns
        }
        node_publish_secret_ref {
          name      = "s"
          namespace = var.ns
        }
      }
    }
  }
}

resource "kubernetes_persistent_volume" "least" {
  metadata {
    name = "${var.ns}-least"
  }
  spec {
    capacity           = { storage = "1Gi" }
    access_modes       = ["ReadWriteOnce"]
    storage_class_name = var.ns
    mount_options      = ["a${var.step}", "b"]
    persistent_volume_source {
      nfs {
        server = "n"
        path   = "/p"
      }
    }
  }
}

resource "kubernetes_csi_driver_v1" "full" {
  metadata {
    name        = "${var.ns}-full"
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    attach_required        = false
    pod_info_on_mount      = var.step == 0
    volume_lifecycle_modes = ["Ephemeral"]
  }
}

resource "kubernetes_runtime_class_v1" "full" {
  metadata {
    name        = "${var.ns}-full"
    labels      = local.labels
    annotations = local.labels
  }
  handler = "h"
}

resource "kubernetes_mutating_webhook_configuration_v1" "full" {
  metadata {
    name        = "${var.ns}-full"
    labels      = local.labels
    annotations = local.labels
  }
  webhook {
    name                      = "a.${local.group}"
    admission_review_versions = ["v1"]
    side_effects              = "None"
    failure_policy            = "Ignore"
    match_policy              = "Exact"
    timeout_seconds           = 1 + var.step
    rule {
      api_groups   = [local.group]
      api_versions = ["v${var.step}"]
      operations   = ["CREATE"]
      resources    = ["widgets"]
      scope        = "Namespaced"
    }
    namespace_selector {
      match_labels = { app = "s${var.step}" }
      match_expressions {
        key      = "tier"
        operator = "In"
        values   = ["a", "b${var.step}", "c"]
      }
    }
    object_selector {
      match_labels = { app = "s${var.step}" }
      match_expressions {
        key      = "tier"
        operator = "In"
        values   = ["a", "b${var.step}", "c"]
      }
    }
    reinvocation_policy = "IfNeeded"
    client_config {
      ca_bundle = "pem ${var.step}"
      service {
        name      = "s"
        namespace = var.ns
        path      = "/p"
        port      = 8443 + var.step
      }
    }
  }
}

resource "kubernetes_validating_webhook_configuration_v1" "full" {
  metadata {
    name        = "${var.ns}-full"
    labels      = local.labels
    annotations = local.labels
  }
  webhook {
    name                      = "a.${local.group}"
    admission_review_versions = ["v1"]
    side_effects              = "None"
    failure_policy            = "Ignore"
    match_policy              = "Exact"
    timeout_seconds           = 1 + var.step
    rule {
      api_groups   = [local.group]
      api_versions = ["v${var.step}"]
      operations   = ["CREATE"]
      resources    = ["widgets"]
      scope        = "Namespaced"
    }
    namespace_selector {
      match_labels = { app = "s${var.step}" }
      match_expressions {
        key      = "tier"
        operator = "In"
        values   = ["a", "b${var.step}", "c"]
      }
    }
    object_selector {
      match_labels = { app = "s${var.step}" }
      match_expressions {
        key      = "tier"
        operator = "In"
        values   = ["a", "b${var.step}", "c"]
      }
    }
    client_config {
      url = "https://127.0.0.1/${var.step}"
    }
  }
}

resource "kubernetes_validating_webhook_configuration" "least" {
  metadata {
    name = "${var.ns}-least"
  }
  webhook {
    name                      = "a.${local.group}"
    admission_review_versions = ["v1"]
    side_effects              = "None"
    client_config {
      url = "https://127.0.0.1/"
    }
  }
}

# With no Service, the API server answers for the group itself.
resource "kubernetes_api_service_v1" "full" {
  metadata {
    name   = "v1.${local.group}"
    labels = local.labels
  }
  spec {
    group                  = local.group
    version                = "v1"
    group_priority_minimum = 100 + var.step
    version_priority       = 10 + var.step
  }
}

resource "kubernetes_endpoints_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  subset {
    address {
      ip        = "192.0.2.1${var.step}"
      hostname  = "h"
      node_name = "n"
    }
    not_ready_address {
      ip = "192.0.2.2${var.step}"
    }
    port {
      name     = "p"
      port     = 80 + var.step
      protocol = "UDP"
    }
  }
}

resource "kubernetes_endpoint_slice_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  address_type = "IPv4"
  endpoint {
    addresses = ["192.0.2.1${var.step}"]
    hostname  = "h"
    node_name = "n"
    zone      = "z${var.step}"
    condition {
      ready       = var.step == 0
      serving     = true
      terminating = var.step == 1
    }
    target_ref {
      name       = "p"
      namespace  = var.ns
      field_path = "f"
    }
  }
  port {
    name         = "p"
    port         = 80 + var.step
    protocol     = var.unsent_by_peer ? "UDP" : "TCP"
    app_protocol = "a"
  }
}

resource "kubernetes_token_request_v1" "full" {
  metadata {
    name      = "default"
    namespace = var.ns
  }
  spec {
    audiences          = ["a${var.step}"]
    expiration_seconds = 700
  }
}
