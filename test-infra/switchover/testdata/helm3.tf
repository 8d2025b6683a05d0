provider "helm" {
  kubernetes = { config_path = local.kubeconfig }
}

resource "helm_release" "charted" {
  name          = "charted"
  namespace     = local.namespace
  chart         = "./chart"
  set           = [{ name = "tier", value = var.tier }]
  set_sensitive = [{ name = "password", value = "hush-4711" }]
}
