variable "licence_key" {
  type      = string
  sensitive = true
}

resource "helm_release" "shop" {
  name             = "shop"
  namespace        = "shop"
  create_namespace = true

  repository = "https://charts.example.com"
  chart      = "shop"
  version    = "1.4.2"

  values        = [yamlencode({ replicas = 3 })]
  set_sensitive = [{ name = "licenceKey", value = var.licence_key }]
}
