resource "kubernetes_certificate_signing_request_v1" "robot" {
  metadata {
    name = "robot"
  }
  spec {
    request     = var.request_pem
    signer_name = "kubernetes.io/kube-apiserver-client"
    usages      = ["client auth"]
  }
}

variable "request_pem" {
  type = string
}
