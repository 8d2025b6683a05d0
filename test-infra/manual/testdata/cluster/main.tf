# Stands in for a module that creates a cluster. Its outputs are unknown until it is applied.
resource "terraform_data" "cluster" {}

output "host" {
  value = terraform_data.cluster.id
}

output "ca_certificate" {
  value = terraform_data.cluster.id
}
