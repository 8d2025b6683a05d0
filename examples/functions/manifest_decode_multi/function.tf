output "manifests" {
  value = provider::kubernetes::manifest_decode_multi(<<-YAML
    {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
    ---
    {apiVersion: v1, kind: Namespace, metadata: {name: reports}}
  YAML
  )
}
