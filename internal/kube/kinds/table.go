package kinds

type traits struct {
	clusterScoped bool
	holdsData     bool
	scalable      bool
	topLevel      string
	derived       []Derivation
	bulky         []string
	podSpec       string
	contents      string
	assigned      []string
	exclusive     []string
	narrowed      []string
	bookkeeping   []string
}

const (
	admission = "admissionregistration.k8s.io"
	flow      = "flowcontrol.apiserver.k8s.io"
	network   = "networking.k8s.io"
	rbac      = "rbac.authorization.k8s.io"
	storage   = "storage.k8s.io"
)

var builtInGroups = []string{
	admission, flow, network, rbac, storage, "apiextensions.k8s.io", "apiregistration.k8s.io",
	"authentication.k8s.io", "authorization.k8s.io", "certificates.k8s.io", "coordination.k8s.io",
	"discovery.k8s.io", "events.k8s.io", "internal.apiserver.k8s.io", "lifecycle.k8s.io", "node.k8s.io", "resource.k8s.io",
	"scheduling.k8s.io", "storagemigration.k8s.io",
}

var table = map[Kind]traits{
	Namespace: {clusterScoped: true, holdsData: true, contents: "everything in it"},
	Secret:    {topLevel: "data immutable stringData type", derived: []Derivation{{"stringData", []string{"data"}}}},
	CRD: {clusterScoped: true, holdsData: true, contents: "every object of its kind",
		bulky:   []string{"spec.versions[*].schema.openAPIV3Schema"},
		derived: []Derivation{{"spec.conversion", []string{"spec.conversion"}}}},

	ConfigMap:                     {topLevel: "binaryData data immutable"},
	{"", "Endpoints"}:             {topLevel: "subsets"},
	{"", "LimitRange"}:            {topLevel: "spec", derived: []Derivation{{"spec.limits", []string{"spec.limits"}}}},
	{"", "Node"}:                  {clusterScoped: true},
	PV:                            {clusterScoped: true, holdsData: true},
	PVC:                           {holdsData: true, assigned: []string{"spec.volumeName"}},
	Pod:                           {podSpec: "spec", assigned: []string{"spec.nodeName"}},
	{"", "PodTemplate"}:           {topLevel: "template", podSpec: "template.spec"},
	{"", "ReplicationController"}: {scalable: true, podSpec: "spec.template.spec"},
	Service:                       {derived: serviceDerivations, assigned: serviceAddresses, exclusive: serviceAddresses},
	{"", "ServiceAccount"}:        {topLevel: "automountServiceAccountToken imagePullSecrets secrets"},

	{"apps", "ControllerRevision"}: {topLevel: "data revision"},
	{"apps", "DaemonSet"}:          workloadTraits("updateStrategy", "deprecated.daemonset.template.generation"),
	{"apps", "Deployment"}:         withScalable(workloadTraits("strategy", "deployment.kubernetes.io/revision")),
	{"apps", "ReplicaSet"}:         {scalable: true, podSpec: "spec.template.spec"},
	StatefulSet:                    withScalable(workloadTraits("updateStrategy", "")),
	Job:                            {podSpec: "spec.template.spec"},
	{"batch", "CronJob"}:           {podSpec: "spec.jobTemplate.spec.template.spec"},

	{admission, "MutatingAdmissionPolicy"}:          {clusterScoped: true},
	{admission, "MutatingAdmissionPolicyBinding"}:   {clusterScoped: true},
	{admission, "MutatingWebhookConfiguration"}:     {clusterScoped: true, topLevel: "webhooks", narrowed: webhookSelectors},
	{admission, "ValidatingAdmissionPolicy"}:        {clusterScoped: true},
	{admission, "ValidatingAdmissionPolicyBinding"}: {clusterScoped: true},
	{admission, "ValidatingWebhookConfiguration"}:   {clusterScoped: true, topLevel: "webhooks", narrowed: webhookSelectors},

	{flow, "FlowSchema"}:                 {clusterScoped: true},
	{flow, "PriorityLevelConfiguration"}: {clusterScoped: true},

	{network, "IPAddress"}:    {clusterScoped: true},
	{network, "IngressClass"}: {clusterScoped: true},
	{network, "ServiceCIDR"}:  {clusterScoped: true},
	{network, "NetworkPolicy"}: {topLevel: "spec",
		derived: []Derivation{{"spec.egress", []string{"spec.policyTypes"}}}},

	{rbac, "ClusterRole"}: {clusterScoped: true, topLevel: "aggregationRule rules",
		derived: []Derivation{{"aggregationRule", []string{"rules"}}}},
	{rbac, "ClusterRoleBinding"}: {clusterScoped: true, topLevel: "roleRef subjects"},
	{rbac, "Role"}:               {topLevel: "rules"},
	{rbac, "RoleBinding"}:        {topLevel: "roleRef subjects"},

	{storage, "CSIDriver"}:          {clusterScoped: true},
	{storage, "CSINode"}:            {clusterScoped: true},
	{storage, "CSIStorageCapacity"}: {topLevel: "capacity maximumVolumeSize nodeTopology storageClassName"},
	{storage, "StorageClass"}: {clusterScoped: true,
		topLevel: "allowVolumeExpansion allowedTopologies mountOptions parameters provisioner reclaimPolicy volumeBindingMode"},
	{storage, "VolumeAttachment"}:      {clusterScoped: true},
	{storage, "VolumeAttributesClass"}: {clusterScoped: true, topLevel: "driverName parameters"},

	{"apiregistration.k8s.io", "APIService"}:               {clusterScoped: true},
	{"certificates.k8s.io", "CertificateSigningRequest"}:   {clusterScoped: true},
	{"certificates.k8s.io", "ClusterTrustBundle"}:          {clusterScoped: true},
	{"discovery.k8s.io", "EndpointSlice"}:                  {topLevel: "addressType endpoints ports"},
	{"node.k8s.io", "RuntimeClass"}:                        {clusterScoped: true, topLevel: "handler overhead scheduling"},
	{"resource.k8s.io", "DeviceClass"}:                     {clusterScoped: true},
	{"resource.k8s.io", "DeviceTaintRule"}:                 {clusterScoped: true},
	{"resource.k8s.io", "ResourcePoolStatusRequest"}:       {clusterScoped: true},
	{"storagemigration.k8s.io", "StorageVersionMigration"}: {clusterScoped: true},
	{"internal.apiserver.k8s.io", "StorageVersion"}:        {clusterScoped: true},
	{"resource.k8s.io", "ResourceSlice"}:                   {clusterScoped: true},
	{"scheduling.k8s.io", "PriorityClass"}:                 {clusterScoped: true, topLevel: "description globalDefault preemptionPolicy value"},
}

var serviceDerivations = []Derivation{
	{"spec.type", []string{
		"spec.ports", "spec.clusterIP", "spec.clusterIPs", "spec.ipFamilies", "spec.ipFamilyPolicy",
		"spec.allocateLoadBalancerNodePorts", "spec.externalTrafficPolicy", "spec.healthCheckNodePort",
		"spec.internalTrafficPolicy", "spec.loadBalancerClass",
	}},
	{"spec.allocateLoadBalancerNodePorts", []string{"spec.ports"}},
	{"spec.externalIPs", []string{"spec.externalTrafficPolicy"}},
	{"spec.externalTrafficPolicy", []string{"spec.healthCheckNodePort"}},
	{"spec.ipFamilies", []string{"spec.clusterIPs"}},
	{"spec.ipFamilyPolicy", []string{"spec.clusterIPs", "spec.ipFamilies"}},
	{"spec.sessionAffinity", []string{"spec.sessionAffinityConfig"}},
}

var webhookSelectors = []string{"webhooks[*].namespaceSelector", "webhooks[*].objectSelector"}

var serviceAddresses = []string{"spec.clusterIP", "spec.clusterIPs", "spec.healthCheckNodePort", "spec.ports[*].nodePort"}

// Containers merge by key, but their order matters: containers start in order, an environment variable can refer only
// to earlier variables, and webhooks mutate in order.
var orderedLists = []string{"containers", "env", "initContainers", "webhooks"}

func workloadTraits(strategy, revisionAnnotation string) traits {
	t := traits{podSpec: "spec.template.spec", derived: []Derivation{{"spec." + strategy + ".type", []string{"spec." + strategy + ".rollingUpdate"}}}}
	if revisionAnnotation != "" {
		t.bookkeeping = []string{revisionAnnotation}
		t.derived = append(t.derived, Derivation{"spec.template", []string{`metadata.annotations["` + revisionAnnotation + `"]`}})
	}
	return t
}

func withScalable(t traits) traits {
	t.scalable = true
	return t
}
