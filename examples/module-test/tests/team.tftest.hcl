mock_provider "kubernetes" {
  mock_resource "kubernetes_manifest" {
    defaults = { object = { metadata = { name = "team-shop", uid = "1234" } } }
  }
}

variables {
  team = "shop"
}

run "the_namespace_is_labelled" {
  command = plan

  assert {
    condition     = kubernetes_manifest.namespace.manifest.metadata.labels.team == "shop"
    error_message = "The namespace lacks its team's label."
  }
}

run "the_quota_is_in_the_namespace" {
  variables {
    pods = 3
  }

  assert {
    condition     = kubernetes_bundle.limits.namespace == "team-shop" && output.namespace_uid == "1234"
    error_message = "The quota or the output does not follow the namespace."
  }

  assert {
    condition     = yamldecode(kubernetes_bundle.limits.yaml).spec.hard.pods == 3
    error_message = "The quota ignores var.pods."
  }
}
