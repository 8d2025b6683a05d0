variable "stage" {
  description = "The overlay to install: staging or production."
  type        = string
  default     = "staging"
}

variable "namespace" {
  description = "An existing namespace to install it in."
  type        = string
  default     = "default"
}

data "kubernetes_kustomization" "web" {
  path = "${path.module}/overlays/${var.stage}"
}

resource "kubernetes_bundle" "web" {
  yaml      = data.kubernetes_kustomization.web.yaml
  namespace = var.namespace

  visible_fields = ["spec.template.spec.containers[*].env[name=\"LOG_LEVEL\"].value"]
}
