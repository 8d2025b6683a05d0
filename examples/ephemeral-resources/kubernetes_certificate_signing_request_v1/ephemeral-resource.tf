variable "request_pem" {}

ephemeral "kubernetes_certificate_signing_request_v1" "deployer" {
  metadata {
    name = "deployer"
  }
  spec {
    request     = var.request_pem
    signer_name = "kubernetes.io/kube-apiserver-client"
    usages      = ["client auth"]
  }
}
