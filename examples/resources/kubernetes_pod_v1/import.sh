terraform import kubernetes_pod_v1.example NAMESPACE/NAME
