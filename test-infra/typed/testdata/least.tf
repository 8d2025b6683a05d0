# Only what is required is set, so that the defaults show. The names are the older ones, where there are two.

resource "kubernetes_namespace" "least" {
  metadata { name = "${var.ns}-least" }
}

resource "kubernetes_config_map" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
}

resource "kubernetes_secret" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
}

resource "kubernetes_service_account" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
}

resource "kubernetes_role" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
  rule {
    api_groups = [""]
    resources  = ["pods"]
    verbs      = ["get"]
  }
}

resource "kubernetes_cluster_role" "least" {
  metadata { name = "${var.ns}-least" }
}

resource "kubernetes_role_binding" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = "none"
  }
  subject {
    kind = "User"
    name = "person"
  }
  subject {
    kind = "ServiceAccount"
    name = "robot"
  }
}

resource "kubernetes_cluster_role_binding" "least" {
  metadata { name = "${var.ns}-least" }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = "none"
  }
  subject {
    kind = "User"
    name = "person"
  }
  subject {
    kind = "ServiceAccount"
    name = "robot"
  }
}

resource "kubernetes_service" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
  spec {
    port { port = 80 }
  }
}

resource "kubernetes_ingress_v1" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
  spec {
    rule {
      http {
        path {
          backend {
            service {
              name = "web"
              port { number = 80 }
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_ingress_class" "least" {
  metadata { name = "${var.ns}-least" }
  spec { controller = "example.test/least" }
}

resource "kubernetes_network_policy" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
  spec {
    policy_types = ["Ingress"]
    pod_selector {}
    ingress {}
  }
}

resource "kubernetes_storage_class" "least" {
  metadata { name = "${var.ns}-least" }
  storage_provisioner = "example.test/least"
}

resource "kubernetes_persistent_volume_claim" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
  wait_until_bound = false
  spec {
    access_modes = ["ReadWriteOnce"]
    resources { requests = { storage = "1Gi" } }
  }
}

resource "kubernetes_priority_class" "least" {
  metadata { name = "${var.ns}-least" }
  value = 0
}

resource "kubernetes_resource_quota" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
}

resource "kubernetes_limit_range" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
}
