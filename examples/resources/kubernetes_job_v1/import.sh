terraform import kubernetes_job_v1.example NAMESPACE/NAME
