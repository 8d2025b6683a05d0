# Every argument of a pod spec, with @KIND@ to be filled in.
active_deadline_seconds          = "@KIND@" == "pod" ? 900 - var.step : null
restart_policy                   = "@KIND@" == "pod" ? "OnFailure" : "Always"
node_name                        = "@KIND@" == "pod" ? null : "n${var.step}"
automount_service_account_token  = false
dns_policy                       = "Default"
enable_service_links             = var.step == 1
host_ipc                         = var.step == 0
host_pid                         = var.step == 1
host_network                     = false
share_process_namespace          = var.step == 0
hostname                         = "h${var.step}"
subdomain                        = "s${var.step}"
node_selector                    = local.labels
priority_class_name              = "system-node-critical"
runtime_class_name               = "@KIND@" == "pod" ? null : "r${var.step}"
scheduler_name                   = "s${var.step}"
service_account_name             = "default"
termination_grace_period_seconds = var.step
os {
  name = "linux"
}
image_pull_secrets {
  name = "pull-${var.step}"
}
readiness_gate {
  condition_type = "example.test/g${var.step}"
}
host_aliases {
  ip        = "192.0.2.${var.step}"
  hostnames = ["a", "b"]
}
dns_config {
  nameservers = ["192.0.2.${var.step}"]
  searches    = ["a.test"]
  option {
    name  = "ndots"
    value = var.step
  }
}
toleration {
  key                = "k"
  operator           = "Equal"
  value              = "v${var.step}"
  effect             = "NoExecute"
  toleration_seconds = var.step
}
topology_spread_constraint {
  topology_key         = "zone"
  max_skew             = 2 + var.step
  min_domains          = 2
  when_unsatisfiable   = "DoNotSchedule"
  node_affinity_policy = "Ignore"
  node_taints_policy   = "Honor"
  match_label_keys     = "@KIND@" == "pod" ? null : ["x"]
  label_selector {
    match_labels = { app = "s${var.step}" }
    match_expressions {
      key      = "tier"
      operator = "In"
      values   = ["a", "b${var.step}", "c"]
    }
  }
}
affinity {
  node_affinity {
    required_during_scheduling_ignored_during_execution {
      node_selector_term {
        match_expressions {
          key      = "zone"
          operator = "In"
          values   = ["north", "z${var.step}", "south"]
        }
        match_fields {
          key      = "metadata.name"
          operator = "NotIn"
          values   = ["n"]
        }
      }
    }
    preferred_during_scheduling_ignored_during_execution {
      weight = 2
      preference {
        match_expressions {
          key      = "zone"
          operator = "In"
          values   = ["north", "z${var.step}", "south"]
        }
        match_fields {
          key      = "metadata.name"
          operator = "NotIn"
          values   = ["n"]
        }
      }
    }
  }
  pod_affinity {
    required_during_scheduling_ignored_during_execution {
      topology_key = "zone"
      namespaces   = ["a", "n${var.step}"]
      label_selector {
        match_labels = { app = "s${var.step}" }
        match_expressions {
          key      = "tier"
          operator = "In"
          values   = ["a", "b${var.step}", "c"]
        }
      }
      namespace_selector {
        match_labels = { app = "s${var.step}" }
        match_expressions {
          key      = "tier"
          operator = "In"
          values   = ["a", "b${var.step}", "c"]
        }
      }
    }
    preferred_during_scheduling_ignored_during_execution {
      weight = 1 + var.step
      pod_affinity_term {
        topology_key = "zone"
        namespaces   = ["a", "n${var.step}"]
        label_selector {
          match_labels = { app = "s${var.step}" }
          match_expressions {
            key      = "tier"
            operator = "In"
            values   = ["a", "b${var.step}", "c"]
          }
        }
        namespace_selector {
          match_labels = { app = "s${var.step}" }
          match_expressions {
            key      = "tier"
            operator = "In"
            values   = ["a", "b${var.step}", "c"]
          }
        }
      }
    }
  }
  pod_anti_affinity {
    required_during_scheduling_ignored_during_execution {
      topology_key = "zone"
      namespaces   = ["a", "n${var.step}"]
      label_selector {
        match_labels = { app = "s${var.step}" }
        match_expressions {
          key      = "tier"
          operator = "In"
          values   = ["a", "b${var.step}", "c"]
        }
      }
      namespace_selector {
        match_labels = { app = "s${var.step}" }
        match_expressions {
          key      = "tier"
          operator = "In"
          values   = ["a", "b${var.step}", "c"]
        }
      }
    }
    preferred_during_scheduling_ignored_during_execution {
      weight = 1 + var.step
      pod_affinity_term {
        topology_key = "zone"
        namespaces   = ["a", "n${var.step}"]
        label_selector {
          match_labels = { app = "s${var.step}" }
          match_expressions {
            key      = "tier"
            operator = "In"
            values   = ["a", "b${var.step}", "c"]
          }
        }
        namespace_selector {
          match_labels = { app = "s${var.step}" }
          match_expressions {
            key      = "tier"
            operator = "In"
            values   = ["a", "b${var.step}", "c"]
          }
        }
      }
    }
  }
}
security_context {
  run_as_user     = 1000 + var.step
  run_as_group    = 0
  run_as_non_root = var.step == 0
  se_linux_options {
    user  = "u"
    role  = "r"
    type  = "t${var.step}"
    level = "s0"
  }
  seccomp_profile {
    type              = "Localhost"
    localhost_profile = "p${var.step}.json"
  }
  fs_group               = 2000 + var.step
  fs_group_change_policy = "OnRootMismatch"
  supplemental_groups    = [7 + var.step]
  sysctl {
    name  = "kernel.a"
    value = var.step
  }
}
init_container {
  name           = "side"
  image          = "example.test/side:${var.step}"
  restart_policy = "Always"
  startup_probe {
    grpc {
      port    = 90 + var.step
      service = "s"
    }
  }
  lifecycle {
    post_start {
      tcp_socket {
        port = 80
      }
    }
  }
}
container {
  name                       = "main"
  image                      = "example.test/app:${var.step}"
  image_pull_policy          = "Never"
  command                    = ["run", var.step]
  args                       = ["-v", var.step]
  working_dir                = "/w${var.step}"
  stdin                      = var.step == 0
  stdin_once                 = var.step == 0
  tty                        = var.step == 1
  termination_message_path   = "/t${var.step}"
  termination_message_policy = "FallbackToLogsOnError"
  port {
    name           = "web"
    container_port = 80 + var.step
    protocol       = "UDP"
    host_port      = 8080
    host_ip        = "127.0.0.1"
  }
  env {
    name  = "ONLY_${var.step}"
    value = "only-${var.step}"
  }
  env {
    name = "A"
    value_from {
      config_map_key_ref {
        name     = "c"
        key      = "k${var.step}"
        optional = true
      }
    }
  }
  env {
    name = "B"
    value_from {
      secret_key_ref {
        name     = "s"
        key      = "k${var.step}"
        optional = var.step == 0
      }
    }
  }
  env {
    name = "C"
    value_from {
      field_ref {
        api_version = "v1"
        field_path  = "metadata.name"
      }
    }
  }
  env {
    name = "D"
    value_from {
      resource_field_ref {
        container_name = "main"
        resource       = "limits.memory"
        divisor        = "1Mi"
      }
    }
  }
  env_from {
    prefix = "P${var.step}"
    config_map_ref {
      name     = "c"
      optional = true
    }
  }
  env_from {
    secret_ref {
      name     = "s${var.step}"
      optional = true
    }
  }
  resources {
    limits   = { cpu = "0.5", memory = "${1 + var.step}Gi" }
    requests = { cpu = "100m", memory = "1024Ki" }
  }
  startup_probe {
    initial_delay_seconds = 1 + var.step
    period_seconds        = 2
    timeout_seconds       = 3
    failure_threshold     = 4
    exec {
      command = ["ok", var.step]
    }
  }
  readiness_probe {
    initial_delay_seconds = 1 + var.step
    period_seconds        = 2
    timeout_seconds       = 3
    failure_threshold     = 4
    success_threshold     = 2
    http_get {
      host   = "h"
      path   = "/p${var.step}"
      port   = "web"
      scheme = "HTTPS"
      http_header {
        name  = "X-A"
        value = "v${var.step}"
      }
    }
  }
  liveness_probe {
    initial_delay_seconds = 1 + var.step
    period_seconds        = 2
    timeout_seconds       = 3
    failure_threshold     = 4
    tcp_socket {
      port = 80 + var.step
    }
  }
  lifecycle {
    post_start {
      exec {
        command = ["hello"]
      }
    }
    pre_stop {
      http_get {
        host   = "h"
        path   = "/p${var.step}"
        port   = "web"
        scheme = "HTTPS"
        http_header {
          name  = "X-A"
          value = "v${var.step}"
        }
      }
    }
  }
  security_context {
    run_as_user     = 1000 + var.step
    run_as_group    = 0
    run_as_non_root = var.step == 0
    se_linux_options {
      user  = "u"
      role  = "r"
      type  = "t${var.step}"
      level = "s0"
    }
    seccomp_profile {
      type              = "Localhost"
      localhost_profile = "p${var.step}.json"
    }
    privileged                 = var.step == 1
    allow_privilege_escalation = var.step == 1
    read_only_root_filesystem  = var.step == 0
    capabilities {
      add  = ["NET_ADMIN"]
      drop = ["ALL"]
    }
  }
  volume_mount {
    name              = "dir"
    mount_path        = "/a"
    sub_path          = "s${var.step}"
    read_only         = true
    mount_propagation = "HostToContainer"
  }
  volume_mount {
    name          = "dir"
    mount_path    = "/b${var.step}"
    sub_path_expr = "$(C)"
  }
  volume_device {
    name        = "claim"
    device_path = "/dev/d${var.step}"
  }
}
volume {
  name = "dir"
  empty_dir {
    medium     = "Memory"
    size_limit = "${1 + var.step}Mi"
  }
}
volume {
  name = "claim"
  persistent_volume_claim {
    claim_name = "c${var.step}"
    read_only  = true
  }
}
volume {
  name = "config"
  config_map {
    name         = "c"
    default_mode = "0440"
    optional     = true
    items {
      key  = "k"
      path = "p${var.step}"
      mode = "0400"
    }
  }
}
volume {
  name = "secret"
  secret {
    secret_name  = "s"
    default_mode = "0440"
    optional     = true
    items {
      key  = "k"
      path = "p${var.step}"
      mode = "0400"
    }
  }
}
volume {
  name = "fields"
  downward_api {
    default_mode = "0444"
    items {
      path = "p${var.step}"
      mode = "0400"
      field_ref {
        field_path = "metadata.labels"
      }
    }
  }
}
volume {
  name = "all"
  projected {
    default_mode = "0444"
    sources {
      secret {
        name     = "s"
        optional = true
        items {
          key  = "k"
          path = "a${var.step}"
        }
      }
    }
    sources {
      config_map {
        name = "c"
        items {
          key  = "k"
          path = "b"
          mode = "0400"
        }
      }
    }
    sources {
      downward_api {
        items {
          path = "c"
          mode = "0400"
          resource_field_ref {
            container_name = "main"
            resource       = "limits.cpu"
            divisor        = "1m"
          }
        }
      }
    }
    sources {
      service_account_token {
        path               = "d"
        audience           = "a"
        expiration_seconds = 700 + var.step
      }
    }
  }
}
volume {
  name = "csi"
  csi {
    driver            = "d.example.test"
    fs_type           = "xfs"
    read_only         = true
    volume_attributes = local.labels
    node_publish_secret_ref {
      name = "s"
    }
  }
}
volume {
  name = "scratch"
  ephemeral {
    volume_claim_template {
      metadata {
        labels      = { a = "b" }
        annotations = { c = "d" }
      }
      spec {
        access_modes       = ["ReadWriteOnce"]
        storage_class_name = "none"
        volume_mode        = "Filesystem"
        resources {
          requests = { storage = "${1 + var.step}Gi" }
          limits   = { storage = "9Gi" }
        }
        selector {
          match_labels = { a = "b" }
        }
      }
    }
  }
}
volume {
  name = "git"
  git_repo {
    repository = "https://example.test/r"
    revision   = "r${var.step}"
    directory  = "d"
  }
}
volume {
  name = "host"
  host_path {
    path = "/h${var.step}"
    type = "Directory"
  }
}
volume {
  name = "nfs"
  nfs {
    server    = "n"
    path      = "/p${var.step}"
    read_only = true
  }
}
volume {
  name = "iscsi"
  iscsi {
    target_portal   = "192.0.2.1:3260"
    iqn             = "iqn.2001-04.test.example:d"
    lun             = 1 + var.step
    iscsi_interface = "i"
    fs_type         = "xfs"
    read_only       = true
  }
}
volume {
  name = "fc"
  fc {
    target_ww_ns = ["a", "b"]
    lun          = var.step
    fs_type      = "xfs"
    read_only    = true
  }
}
dynamic "volume" {
  for_each = var.unsent_by_peer ? [1] : []
  content {
    name = "ceph-fs"
    ceph_fs {
      monitors    = ["a:1", "b:1"]
      path        = "/p${var.step}"
      user        = "u"
      secret_file = "/f"
      read_only   = true
      secret_ref {
        name = "s"
      }
    }
  }
}
volume {
  name = "rbd"
  rbd {
    ceph_monitors = ["a:1", "b:1"]
    rbd_image     = "i${var.step}"
    rbd_pool      = "p"
    rados_user    = "u"
    keyring       = "/k"
    fs_type       = "xfs"
    read_only     = true
    secret_ref {
      name = "s"
    }
  }
}
volume {
  name = "glusterfs"
  glusterfs {
    endpoints_name = "e"
    path           = "p${var.step}"
    read_only      = true
  }
}
volume {
  name = "quobyte"
  quobyte {
    registry  = "r:1"
    volume    = "v${var.step}"
    user      = "u"
    group     = "g"
    read_only = true
  }
}
volume {
  name = "flocker"
  flocker {
    dataset_uuid = "u${var.step}"
  }
}
volume {
  name = "flex-volume"
  flex_volume {
    driver    = "example.test/d"
    fs_type   = "xfs"
    read_only = true
    options   = { a = "v${var.step}" }
    secret_ref {
      name = "s"
    }
  }
}
volume {
  name = "azure-file"
  azure_file {
    share_name  = "s${var.step}"
    secret_name = "s"
    read_only   = true
  }
}
volume {
  name = "azure-disk"
  azure_disk {
    disk_name     = "d${var.step}"
    data_disk_uri = "/subscriptions/d"
    caching_mode  = "None"
    kind          = "Managed"
    fs_type       = "xfs"
    read_only     = true
  }
}
volume {
  name = "aws-elastic-block-store"
  aws_elastic_block_store {
    volume_id = "v${var.step}"
    partition = 1
    fs_type   = "xfs"
    read_only = true
  }
}
volume {
  name = "gce-persistent-disk"
  gce_persistent_disk {
    pd_name   = "p${var.step}"
    partition = 1
    fs_type   = "xfs"
    read_only = true
  }
}
volume {
  name = "cinder"
  cinder {
    volume_id = "v${var.step}"
    fs_type   = "xfs"
    read_only = true
  }
}
volume {
  name = "vsphere-volume"
  vsphere_volume {
    volume_path = "p${var.step}"
    fs_type     = "xfs"
  }
}
volume {
  name = "photon-persistent-disk"
  photon_persistent_disk {
    pd_id   = "p${var.step}"
    fs_type = "xfs"
  }
}
