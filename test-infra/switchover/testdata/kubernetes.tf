provider "kubernetes" {
  config_path = local.kubeconfig
}

resource "kubernetes_persistent_volume_claim_v1" "data" {
  metadata {
    name      = "data"
    namespace = local.namespace
    labels    = { tier = var.tier }
  }
  wait_until_bound = false
  spec {
    access_modes = ["ReadWriteOnce"]
    resources {
      requests = { storage = "1Gi" }
    }
  }
}

resource "kubernetes_deployment_v1" "typed" {
  metadata {
    name      = "typed"
    namespace = local.namespace
    labels    = { tier = var.tier }
  }
  wait_for_rollout = false
  spec {
    replicas = 0
    selector {
      match_labels = { app = "typed" }
    }
    template {
      metadata {
        labels = { app = "typed" }
      }
      spec {
        security_context {
          run_as_user = 1000
        }
        container {
          name  = "main"
          image = "example.test/app:${var.tier}"
        }
      }
    }
  }
}

resource "kubernetes_secret_v1" "typed" {
  metadata {
    name      = "typed"
    namespace = local.namespace
    labels    = { tier = var.tier }
  }
  data = { password = "hush-${var.tier}" }
}

data "kubernetes_secret_v1" "typed" {
  metadata {
    name      = "typed"
    namespace = local.namespace
  }
  depends_on = [kubernetes_secret_v1.typed]
}

resource "kubernetes_manifest" "deployment" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "manifest", namespace = local.namespace, labels = { tier = var.tier } }
    spec = {
      replicas = 0
      selector = { matchLabels = { app = "manifest" } }
      template = {
        metadata = { labels = { app = "manifest" } }
        spec = {
          containers = [{
            name           = "main"
            image          = "example.test/app:${var.tier}"
            env            = [{ name = "PASSWORD", value = "hush-${var.tier}" }]
            readinessProbe = { httpGet = { port = 8080 } }
          }]
        }
      }
    }
  }
}

resource "kubernetes_manifest" "secret" {
  manifest = {
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = "manifest", namespace = local.namespace, labels = { tier = var.tier } }
    data       = { password = base64encode("hush-${var.tier}") }
  }
}

resource "kubernetes_labels" "account" {
  api_version = "v1"
  kind        = "ServiceAccount"
  metadata {
    name      = "default"
    namespace = local.namespace
  }
  labels = { tier = var.tier, (var.tier) = "only-now" }
}
