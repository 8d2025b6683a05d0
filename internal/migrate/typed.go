package migrate

import (
	"slices"
	"strings"
)

// typedKinds lists the typed resources of hashicorp/kubernetes that stand for one object: the
// apiVersion and kind, and the type names without "kubernetes_". Types for versions that
// Kubernetes has retired are under the version that took their place.
var typedKinds = map[string]string{
	"v1 ConfigMap":             "config_map config_map_v1",
	"v1 Endpoints":             "endpoints endpoints_v1",
	"v1 LimitRange":            "limit_range limit_range_v1",
	"v1 Namespace":             "namespace namespace_v1",
	"v1 PersistentVolume":      "persistent_volume persistent_volume_v1",
	"v1 PersistentVolumeClaim": "persistent_volume_claim persistent_volume_claim_v1",
	"v1 Pod":                   "pod pod_v1",
	"v1 ReplicationController": "replication_controller replication_controller_v1",
	"v1 ResourceQuota":         "resource_quota resource_quota_v1",
	"v1 Secret":                "secret secret_v1",
	"v1 Service":               "service service_v1",
	"v1 ServiceAccount":        "service_account service_account_v1 default_service_account default_service_account_v1",

	"apps/v1 DaemonSet":   "daemonset daemon_set_v1",
	"apps/v1 Deployment":  "deployment deployment_v1",
	"apps/v1 StatefulSet": "stateful_set stateful_set_v1",
	"batch/v1 CronJob":    "cron_job cron_job_v1",
	"batch/v1 Job":        "job job_v1",

	"admissionregistration.k8s.io/v1 MutatingWebhookConfiguration":   "mutating_webhook_configuration mutating_webhook_configuration_v1",
	"admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy":      "validating_admission_policy_v1",
	"admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration": "validating_webhook_configuration validating_webhook_configuration_v1",

	"apiregistration.k8s.io/v1 APIService":             "api_service api_service_v1",
	"autoscaling/v1 HorizontalPodAutoscaler":           "horizontal_pod_autoscaler horizontal_pod_autoscaler_v1",
	"autoscaling/v2 HorizontalPodAutoscaler":           "horizontal_pod_autoscaler_v2 horizontal_pod_autoscaler_v2beta2",
	"certificates.k8s.io/v1 CertificateSigningRequest": "certificate_signing_request certificate_signing_request_v1",
	"discovery.k8s.io/v1 EndpointSlice":                "endpoint_slice_v1",
	"networking.k8s.io/v1 Ingress":                     "ingress ingress_v1",
	"networking.k8s.io/v1 IngressClass":                "ingress_class ingress_class_v1",
	"networking.k8s.io/v1 NetworkPolicy":               "network_policy network_policy_v1",
	"node.k8s.io/v1 RuntimeClass":                      "runtime_class_v1",
	"policy/v1 PodDisruptionBudget":                    "pod_disruption_budget pod_disruption_budget_v1",
	"rbac.authorization.k8s.io/v1 ClusterRole":         "cluster_role cluster_role_v1",
	"rbac.authorization.k8s.io/v1 ClusterRoleBinding":  "cluster_role_binding cluster_role_binding_v1",
	"rbac.authorization.k8s.io/v1 Role":                "role role_v1",
	"rbac.authorization.k8s.io/v1 RoleBinding":         "role_binding role_binding_v1",
	"scheduling.k8s.io/v1 PriorityClass":               "priority_class priority_class_v1",
	"storage.k8s.io/v1 CSIDriver":                      "csi_driver csi_driver_v1",
	"storage.k8s.io/v1 StorageClass":                   "storage_class storage_class_v1",
}

// typedKind returns the apiVersion and kind that a typed resource stands for, with a space between.
func typedKind(typeName string) (kind string, found bool) {
	name, prefixed := strings.CutPrefix(typeName, "kubernetes_")
	for kind, names := range typedKinds {
		if prefixed && slices.Contains(strings.Fields(names), name) {
			return kind, true
		}
	}
	return "", false
}
