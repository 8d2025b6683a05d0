terraform import kubernetes_manifest.web apps/v1/Deployment/shop/web
terraform import kubernetes_manifest.shop v1/Namespace/shop
terraform import kubernetes_manifest.web apiVersion=apps/v1,kind=Deployment,namespace=shop,name=web
