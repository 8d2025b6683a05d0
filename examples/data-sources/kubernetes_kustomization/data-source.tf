data "kubernetes_kustomization" "web" {
  path = "${path.module}/overlays/production"
}

resource "kubernetes_bundle" "web" {
  yaml = data.kubernetes_kustomization.web.yaml
}
