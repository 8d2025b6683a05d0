terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl", version = ">= 2.0" }
  }
}

provider "kubectl" {
  config_path = local.kubeconfig
}

resource "kubectl_manifest" "text" {
  wait_for_rollout = false
  yaml_body        = <<-YAML
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: text, namespace: ${local.namespace}, labels: {tier: ${var.tier}}}
    spec:
      replicas: 0
      selector: {matchLabels: {app: text}}
      template:
        metadata: {labels: {app: text}}
        spec:
          containers: [{name: main, image: example.test/app, env: [{name: PASSWORD, value: hush-${var.tier}}]}]
  YAML
}
