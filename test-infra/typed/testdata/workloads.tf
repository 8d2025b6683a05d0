# Each workload with every argument set, and with the fewest. Step 1 changes them. None runs a pod.
# A line that sets POD stands for pod_spec.hcl.
variable "ns" {
  type = string
}
variable "step" {
  type    = number
  default = 0
}

# Includes the arguments that hashicorp/kubernetes takes and does not send, so that its plan is never empty.
variable "unsent_by_peer" {
  type    = bool
  default = true
}

locals {
  labels = { kept = "v${var.step}", "only-${var.step}" = "yes" }
}

resource "kubernetes_deployment_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  wait_for_rollout = false
  spec {
    replicas                  = 0
    paused                    = var.step == 1
    min_ready_seconds         = 1 + var.step
    progress_deadline_seconds = 700 + var.step
    revision_history_limit    = 2 + var.step
    selector {
      match_labels = { app = "deployment" }
      match_expressions {
        key      = "app"
        operator = "Exists"
      }
    }
    strategy {
      type = "RollingUpdate"
      rolling_update {
        max_surge       = 2 + var.step
        max_unavailable = "1${var.step}%"
      }
    }
    template {
      metadata {
        labels      = merge(local.labels, { app = "deployment" })
        annotations = local.labels
      }
      spec {
        POD = "deployment"
      }
    }
  }
}

resource "kubernetes_deployment" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
  spec {
    replicas = 0
    selector {
      match_labels = { app = "least-deployment" }
    }
    template {
      metadata {
        labels = { app = "least-deployment" }
      }
      spec {
        container {
          name  = "main"
          image = "example.test/app:${var.step}"
        }
      }
    }
  }
}

resource "kubernetes_stateful_set_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  wait_for_rollout = false
  spec {
    replicas               = 0
    service_name           = "s"
    pod_management_policy  = "Parallel"
    min_ready_seconds      = 1 + var.step
    revision_history_limit = 2
    selector {
      match_labels = { app = "set" }
      match_expressions {
        key      = "app"
        operator = "Exists"
      }
    }
    update_strategy {
      type = "RollingUpdate"
      rolling_update {
        partition = 1 + var.step
      }
    }
    persistent_volume_claim_retention_policy {
      when_deleted = "Retain"
      when_scaled  = var.step == 0 ? "Delete" : "Retain"
    }
    volume_claim_template {
      metadata {
        name   = "data"
        labels = { a = "b" }
      }
      spec {
        access_modes       = ["ReadWriteOnce"]
        storage_class_name = "none"
        resources {
          requests = { storage = "1Gi" }
        }
      }
    }
    template {
      metadata {
        labels = { app = "set" }
      }
      spec {
        container {
          name  = "main"
          image = "example.test/app:${var.step}"
        }
      }
    }
  }
}

resource "kubernetes_stateful_set" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
  spec {
    replicas     = 0
    service_name = "s"
    selector {
      match_labels = { app = "least-set" }
    }
    template {
      metadata {
        labels = { app = "least-set" }
      }
      spec {
        container {
          name  = "main"
          image = "example.test/app:${var.step}"
        }
      }
    }
  }
}

resource "kubernetes_daemon_set_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  wait_for_rollout = false
  spec {
    min_ready_seconds      = 1 + var.step
    revision_history_limit = 2 + var.step
    selector {
      match_labels = { app = "daemon" }
      match_expressions {
        key      = "app"
        operator = "Exists"
      }
    }
    strategy {
      type = "RollingUpdate"
      rolling_update {
        max_surge       = 0
        max_unavailable = 2 + var.step
      }
    }
    template {
      metadata {
        labels = { app = "daemon" }
      }
      spec {
        node_selector = { pool = "none" }
        container {
          name  = "main"
          image = "example.test/app:${var.step}"
        }
      }
    }
  }
}

resource "kubernetes_daemonset" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
  spec {
    selector {
      match_labels = { app = "least-daemon" }
    }
    template {
      metadata {
        labels = { app = "least-daemon" }
      }
      spec {
        node_selector = { pool = "none" }
        container {
          name  = "main"
          image = "example.test/app:${var.step}"
        }
      }
    }
  }
}

resource "kubernetes_replication_controller_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    replicas          = 0
    min_ready_seconds = 1 + var.step
    selector          = { app = "legacy" }
    template {
      metadata {
        labels = { app = "legacy" }
      }
      spec {
        termination_grace_period_seconds = 5
        container {
          name  = "main"
          image = "example.test/app:${var.step}"
        }
      }
    }
  }
}

resource "kubernetes_job_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  wait_for_completion = false
  spec {
    parallelism                = 0
    completions                = 3
    completion_mode            = "Indexed"
    backoff_limit              = 2 + var.step
    backoff_limit_per_index    = 1
    max_failed_indexes         = 1
    active_deadline_seconds    = 9000 + var.step
    ttl_seconds_after_finished = 100 + var.step
    pod_failure_policy {
      rule {
        action = "FailJob"
        on_exit_codes {
          container_name = "main"
          operator       = "In"
          values         = [1, 2]
        }
      }
      rule {
        action = "Ignore"
        on_pod_condition {
          type   = "DisruptionTarget"
          status = "False"
        }
      }
    }
    template {
      metadata {
        labels = { app = "job" }
      }
      spec {
        container {
          name  = "main"
          image = "example.test/app:${var.step}"
        }
      }
    }
  }
}

resource "kubernetes_job" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
  wait_for_completion = false
  spec {
    parallelism = 0
    template {
      metadata {}
      spec {
        container {
          name  = "main"
          image = "example.test/app:${var.step}"
        }
      }
    }
  }
}

resource "kubernetes_cron_job_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  spec {
    schedule                      = "${var.step} 3 29 2 *"
    timezone                      = "Etc/UTC"
    concurrency_policy            = "Forbid"
    starting_deadline_seconds     = 10 + var.step
    successful_jobs_history_limit = var.step
    failed_jobs_history_limit     = 2 + var.step
    suspend                       = var.step == 0
    job_template {
      metadata {
        labels      = local.labels
        annotations = local.labels
      }
      spec {
        parallelism                = 0
        completions                = 3
        completion_mode            = "Indexed"
        backoff_limit              = 2 + var.step
        backoff_limit_per_index    = 1
        max_failed_indexes         = 1
        active_deadline_seconds    = 9000 + var.step
        ttl_seconds_after_finished = 100 + var.step
        template {
          metadata {
            labels = { app = "cron" }
          }
          spec {
            container {
              name  = "main"
              image = "example.test/app:${var.step}"
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_pod_v1" "full" {
  metadata {
    name        = "full"
    namespace   = var.ns
    labels      = local.labels
    annotations = local.labels
  }
  target_state = ["Pending"]
  spec {
    POD = "pod"
  }
}

resource "kubernetes_pod" "least" {
  metadata {
    name      = "least"
    namespace = var.ns
  }
  target_state = ["Pending"]
  spec {
    node_selector  = { pool = "none" }
    scheduler_name = "none"
    container {
      name  = "main"
      image = "example.test/app:${var.step}"
    }
  }
}
