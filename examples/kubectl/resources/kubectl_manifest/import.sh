terraform import kubectl_manifest.settings v1//ConfigMap//settings//default
