package kinds

// Stage orders the kinds of a bundle: the objects of an earlier stage are applied first, and deleted last.
type Stage int

// The stages, in order.
const (
	// NamespacesAndCRDs are namespaces and CRDs.
	NamespacesAndCRDs Stage = iota
	// Accounts are ServiceAccounts, roles, classes and quotas, which WorkloadDependencies refer to. Kubernetes deletes
	// a token Secret that is created before its ServiceAccount.
	Accounts
	// WorkloadDependencies are what workloads need in order to start.
	WorkloadDependencies
	// Workloads include every custom kind.
	Workloads
	// Hooks are admission webhooks, policy bindings and APIServices. They come after Workloads, because they break
	// requests until the workloads behind them run.
	Hooks
	// Aggregated is for the kinds that an APIService of the Hooks stage serves.
	Aggregated
)

// APIService is the kind that adds an API group served by a workload.
var APIService = Kind{"apiregistration.k8s.io", "APIService"}

// Stage returns the kind's stage.
func (k Kind) Stage() Stage {
	if stage, listed := stages[k]; listed {
		return stage
	}
	return Workloads
}

var stages = map[Kind]Stage{
	Namespace: NamespacesAndCRDs, CRD: NamespacesAndCRDs,

	{"", "LimitRange"}: Accounts, {"", "ResourceQuota"}: Accounts, {"", "ServiceAccount"}: Accounts,
	{rbac, "ClusterRole"}: Accounts, {rbac, "Role"}: Accounts,
	{network, "IngressClass"}: Accounts, {"node.k8s.io", "RuntimeClass"}: Accounts, {"scheduling.k8s.io", "PriorityClass"}: Accounts,
	{storage, "CSIDriver"}: Accounts, {storage, "StorageClass"}: Accounts, {storage, "VolumeAttributesClass"}: Accounts,

	ConfigMap: WorkloadDependencies, Secret: WorkloadDependencies, {"", "Service"}: WorkloadDependencies,
	{"", "PersistentVolume"}: WorkloadDependencies, {"", "PersistentVolumeClaim"}: WorkloadDependencies,
	{rbac, "ClusterRoleBinding"}: WorkloadDependencies, {rbac, "RoleBinding"}: WorkloadDependencies, {network, "NetworkPolicy"}: WorkloadDependencies,

	APIService: Hooks,
	{admission, "MutatingWebhookConfiguration"}: Hooks, {admission, "ValidatingWebhookConfiguration"}: Hooks,
	{admission, "MutatingAdmissionPolicyBinding"}: Hooks, {admission, "ValidatingAdmissionPolicyBinding"}: Hooks,
}
