# Every argument is set. Step 1 changes all that can change in place, and step 2, which is only planned, the rest.
variable "ns" { type = string }
variable "step" {
  type    = number
  default = 0
}

locals {
  labels = { kept = "v${var.step}", "only-${var.step}" = "yes" }
  fixed  = var.step == 2 ? "second" : "first"
}

resource "kubernetes_namespace_v1" "full" {
  metadata {
    name        = "${var.ns}-full"
    labels      = local.labels
    annotations = local.labels
  }
  wait_for_default_service_account = true
}

resource "kubernetes_config_map_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  data        = merge(local.labels, { empty = "" })
  binary_data = { "blob${var.step}" = base64encode("raw") }
  immutable   = false
}

resource "kubernetes_config_map_v1" "frozen" {
  metadata {
    name        = "frozen"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  data      = { a = local.fixed }
  immutable = true
}

resource "kubernetes_secret_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  data        = local.labels
  binary_data = { "blob${var.step}" = "/+8=" }
  type        = "example.test/${local.fixed}"
  immutable   = false
}

resource "kubernetes_secret_v1" "frozen" {
  metadata {
    name        = "frozen"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  data      = { a = local.fixed }
  immutable = true
}

resource "kubernetes_secret_v1" "thawed" {
  metadata {
    name        = "thawed"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  data      = { a = "b" }
  immutable = var.step == 1
}

resource "kubernetes_secret_v1" "unstored" {
  metadata {
    name        = "unstored"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  data_wo                 = { "word${var.step}" = "w${var.step}" }
  data_wo_revision        = var.step + 1
  binary_data_wo          = { blob = base64encode("b${var.step}") }
  binary_data_wo_revision = var.step + 1
}

resource "kubernetes_service_account_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  automount_service_account_token = var.step == 1
  image_pull_secret { name = "pull-${var.step}" }
  secret { name = "secret-${var.step}" }
}

resource "kubernetes_default_service_account_v1" "default" {
  metadata {
    name        = "default"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  automount_service_account_token = var.step == 1
  image_pull_secret { name = "pull-${var.step}" }
  secret { name = "secret-${var.step}" }
}

resource "kubernetes_role_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  rule {
    api_groups     = ["", "g${var.step}"]
    resources      = ["r${var.step}"]
    resource_names = var.step == 0 ? ["n"] : null
    verbs          = ["get", "v${var.step}"]
  }
}

resource "kubernetes_cluster_role_v1" "full" {
  metadata {
    name        = "${var.ns}-full"
    labels      = local.labels
    annotations = local.labels
  }
  rule {
    api_groups     = ["", "g${var.step}"]
    resources      = ["r${var.step}"]
    resource_names = var.step == 0 ? ["n"] : null
    verbs          = ["get", "v${var.step}"]
  }
  rule {
    non_resource_urls = ["/u${var.step}"]
    verbs             = ["get"]
  }
}

resource "kubernetes_cluster_role_v1" "aggregated" {
  metadata {
    name        = "${var.ns}-aggregated"
    labels      = local.labels
    annotations = local.labels
  }
  aggregation_rule {
    cluster_role_selectors {
      match_labels = { nobody = "has-${var.step}" }
      match_expressions {
        key      = ["a", "b", "c"][var.step]
        operator = ["In", "NotIn", "In"][var.step]
        values   = ["x", "y${var.step}"]
      }
    }
  }
}

resource "kubernetes_role_binding_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = local.fixed
  }
  subject {
    kind      = ["User", "Group", "User"][var.step]
    name      = "person-${var.step}"
    api_group = "rbac.authorization.k8s.io"
  }
  subject {
    kind      = "ServiceAccount"
    name      = "robot"
    namespace = "team-${var.step}"
  }
}

resource "kubernetes_cluster_role_binding_v1" "full" {
  metadata {
    name        = "${var.ns}-full"
    labels      = local.labels
    annotations = local.labels
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = local.fixed
  }
  subject {
    kind      = ["User", "Group", "User"][var.step]
    name      = "person-${var.step}"
    api_group = "rbac.authorization.k8s.io"
  }
  subject {
    kind      = "ServiceAccount"
    name      = "robot"
    namespace = "team-${var.step}"
  }
}

resource "kubernetes_service_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  wait_for_load_balancer = false
  spec {
    type                              = "LoadBalancer"
    allocate_load_balancer_node_ports = var.step == 1
    external_ips                      = ["192.0.2.${var.step + 1}"]
    external_traffic_policy           = ["Local", "Cluster", "Local"][var.step]
    health_check_node_port            = var.step == 2 ? 30999 : null
    internal_traffic_policy           = ["Local", "Cluster", "Local"][var.step]
    ip_families                       = ["IPv4"]
    ip_family_policy                  = ["SingleStack", "PreferDualStack", "SingleStack"][var.step]
    load_balancer_class               = "example.test/${local.fixed}"
    load_balancer_ip                  = var.step == 0 ? "192.0.2.9" : null
    load_balancer_source_ranges       = ["10.${var.step}.0.0/16"]
    publish_not_ready_addresses       = var.step == 0
    selector                          = local.labels
    session_affinity                  = "ClientIP"
    session_affinity_config {
      client_ip { timeout_seconds = 100 + var.step }
    }
    port {
      name         = "p${var.step}"
      app_protocol = var.step == 0 ? "http" : null
      port         = 80 + var.step
      protocol     = ["TCP", "UDP", "TCP"][var.step]
      target_port  = ["8080", "web", "1"][var.step]
    }
  }
}

# A replacement is planned only if the new object would be accepted, so its address must be in the cluster's range.
data "kubernetes_service_v1" "api" {
  count = var.step == 2 ? 1 : 0
  metadata { name = "kubernetes" }
}

locals {
  free_address = one([for api in data.kubernetes_service_v1.api : cidrhost("${api.spec[0].cluster_ip}/24", 9)])
}

resource "kubernetes_service_v1" "headless" {
  metadata {
    name        = "headless"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    cluster_ip  = var.step == 2 ? local.free_address : "None"
    cluster_ips = [var.step == 2 ? local.free_address : "None"]
    port {
      port = 80
    }
  }
}

resource "kubernetes_service_v1" "retyped" {
  metadata {
    name        = "retyped"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    type             = ["NodePort", "ClusterIP", "NodePort"][var.step]
    session_affinity = ["ClientIP", "None", "None"][var.step]
    port { port = 80 }
  }
}

resource "kubernetes_service_v1" "external" {
  metadata {
    name        = "external"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    type          = "ExternalName"
    external_name = "h${var.step}.example.test"
  }
}

resource "kubernetes_ingress_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    ingress_class_name = "class-${var.step}"
    default_backend {
      resource {
        api_group = "g${var.step}.example.test"
        kind      = "K${var.step}"
        name      = "n${var.step}"
      }
    }
    rule {
      host = "h${var.step}.example.test"
      http {
        path {
          path      = "/p${var.step}"
          path_type = ["Prefix", "Exact", "Prefix"][var.step]
          backend {
            service {
              name = "s${var.step}"
              port {
                name   = var.step == 0 ? "http" : null
                number = var.step == 0 ? null : 80
              }
            }
          }
        }
      }
    }
    tls {
      hosts       = ["h${var.step}.example.test"]
      secret_name = "tls-${var.step}"
    }
  }
}

resource "kubernetes_ingress_class_v1" "full" {
  metadata {
    name        = "${var.ns}-full"
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    controller = "example.test/${local.fixed}"
    parameters {
      api_group = "g${var.step}.example.test"
      kind      = "K${var.step}"
      name      = "n${var.step}"
      scope     = ["Namespace", "Cluster", "Namespace"][var.step]
      namespace = var.step == 1 ? null : "team"
    }
  }
}

resource "kubernetes_network_policy_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    policy_types = var.step == 0 ? ["Ingress", "Egress"] : ["Egress"]
    pod_selector {
      match_labels = local.labels
      match_expressions {
        key      = ["a", "b", "c"][var.step]
        operator = ["In", "NotIn", "In"][var.step]
        values   = ["x", "y${var.step}"]
      }
    }
    ingress {
      from {
        ip_block {
          cidr   = "10.${var.step}.0.0/16"
          except = ["10.${var.step}.1.0/24"]
        }
      }
      from {
        namespace_selector {
          match_labels = local.labels
          match_expressions {
            key      = ["a", "b", "c"][var.step]
            operator = ["In", "NotIn", "In"][var.step]
            values   = ["x", "y${var.step}"]
          }
        }
        pod_selector {
          match_labels = local.labels
          match_expressions {
            key      = ["a", "b", "c"][var.step]
            operator = ["In", "NotIn", "In"][var.step]
            values   = ["x", "y${var.step}"]
          }
        }
      }
      from {
        namespace_selector {}
      }
      ports {
        port     = 80 + var.step
        end_port = 90 + var.step
        protocol = ["TCP", "UDP", "SCTP"][var.step]
      }
      ports { port = "http" }
    }
    egress {
      to {
        ip_block {
          cidr   = "10.${var.step}.0.0/16"
          except = ["10.${var.step}.1.0/24"]
        }
      }
      to {
        namespace_selector {
          match_labels = local.labels
          match_expressions {
            key      = ["a", "b", "c"][var.step]
            operator = ["In", "NotIn", "In"][var.step]
            values   = ["x", "y${var.step}"]
          }
        }
        pod_selector {
          match_labels = local.labels
          match_expressions {
            key      = ["a", "b", "c"][var.step]
            operator = ["In", "NotIn", "In"][var.step]
            values   = ["x", "y${var.step}"]
          }
        }
      }
      to {
        namespace_selector {}
      }
      ports {
        port     = 80 + var.step
        end_port = 90 + var.step
        protocol = ["TCP", "UDP", "SCTP"][var.step]
      }
      ports { port = "http" }
    }
  }
}

resource "kubernetes_storage_class_v1" "full" {
  metadata {
    name        = "${var.ns}-full"
    labels      = local.labels
    annotations = local.labels
  }
  storage_provisioner    = "example.test/${local.fixed}"
  parameters             = { speed = local.fixed }
  reclaim_policy         = ["Retain", "Retain", "Delete"][var.step]
  volume_binding_mode    = ["WaitForFirstConsumer", "WaitForFirstConsumer", "Immediate"][var.step]
  allow_volume_expansion = var.step == 1
  mount_options          = [local.fixed]
  allowed_topologies {
    match_label_expressions {
      key    = local.fixed
      values = [local.fixed]
    }
  }
}

resource "kubernetes_persistent_volume_claim_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  wait_until_bound = false
  spec {
    access_modes       = [var.step == 2 ? "ReadWriteMany" : "ReadWriteOnce"]
    storage_class_name = local.fixed
    volume_mode        = var.step == 2 ? "Filesystem" : "Block"
    volume_name        = local.fixed
    resources {
      requests = { storage = var.step == 2 ? "2Gi" : "1024Mi" }
      limits   = { storage = var.step == 2 ? "4Gi" : "3Gi" }
    }
    selector {
      match_labels = { app = local.fixed }
      match_expressions {
        key      = local.fixed
        operator = ["In", "In", "NotIn"][var.step]
        values   = ["x", local.fixed]
      }
    }
  }
}

resource "kubernetes_priority_class_v1" "full" {
  metadata {
    name        = "${var.ns}-full"
    labels      = local.labels
    annotations = local.labels
  }
  value             = var.step == 2 ? 2 : 1
  description       = "d${var.step}"
  global_default    = var.step == 2
  preemption_policy = var.step == 2 ? "PreemptLowerPriority" : "Never"
}

resource "kubernetes_resource_quota_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    hard   = [{ pods = 4, cpu = "0.5" }, { pods = 5 }, { pods = 6 }][var.step]
    scopes = [var.step == 2 ? "Terminating" : "NotTerminating"]
    scope_selector {
      match_expression {
        scope_name = var.step == 2 ? "Terminating" : "PriorityClass"
        operator   = var.step == 2 ? "Exists" : "In"
        values     = var.step == 2 ? null : [local.fixed]
      }
    }
  }
}

resource "kubernetes_limit_range_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    limit {
      type                    = "Container"
      default                 = { cpu = "${var.step + 2}00m" }
      default_request         = { cpu = "${var.step + 1}00m" }
      max                     = { cpu = var.step + 1 }
      min                     = { cpu = "${var.step + 1}0m" }
      max_limit_request_ratio = { cpu = var.step + 4 }
    }
  }
}

resource "kubernetes_pod_disruption_budget_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    max_unavailable = var.step == 2 ? "2" : "1"
    selector {
      match_labels = { app = local.fixed }
      match_expressions {
        key      = local.fixed
        operator = ["In", "In", "NotIn"][var.step]
        values   = ["x", local.fixed]
      }
    }
  }
}

resource "kubernetes_pod_disruption_budget_v1" "share" {
  metadata {
    name        = "share"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    min_available = var.step == 2 ? "20%" : "10%"
    selector {}
  }
}
