data "helm_template" "shop" {
  name         = "shop"
  namespace    = "shop"
  repository   = "https://charts.example.com"
  chart        = "shop"
  version      = "1.4.2"
  kube_version = "1.34.0"
}

output "deployment" {
  value = data.helm_template.shop.manifests["templates/deployment.yaml"]
}
