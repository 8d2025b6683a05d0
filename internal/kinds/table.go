package kinds

type traits struct {
	clusterWide bool
	precious    bool
	topLevel    string
	derived     []Derivation
	bulky       []string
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
	"discovery.k8s.io", "events.k8s.io", "internal.apiserver.k8s.io", "node.k8s.io", "resource.k8s.io",
	"scheduling.k8s.io", "storagemigration.k8s.io",
}

var table = map[Kind]traits{
	Namespace: {clusterWide: true, precious: true},
	Secret:    {topLevel: "data immutable stringData type"},
	CRD: {clusterWide: true, precious: true, bulky: []string{"spec.versions[*].schema.openAPIV3Schema"},
		derived: []Derivation{{"spec.conversion", []string{"spec.conversion"}}}},

	{"", "ConfigMap"}:             {topLevel: "binaryData data immutable"},
	{"", "Endpoints"}:             {topLevel: "subsets"},
	{"", "LimitRange"}:            {topLevel: "spec", derived: []Derivation{{"spec.limits", []string{"spec.limits"}}}},
	{"", "Node"}:                  {clusterWide: true},
	{"", "PersistentVolume"}:      {clusterWide: true, precious: true},
	{"", "PersistentVolumeClaim"}: {precious: true},
	{"", "PodTemplate"}:           {topLevel: "template", derived: podDerivations("template.spec")},
	{"", "ReplicationController"}: {derived: podDerivations("spec.template.spec")},
	{"", "Service"}:               {derived: serviceDerivations},
	{"", "ServiceAccount"}:        {topLevel: "automountServiceAccountToken imagePullSecrets secrets"},

	{"apps", "ControllerRevision"}: {topLevel: "data revision"},
	{"apps", "DaemonSet"}:          {derived: workloadDerivations("updateStrategy", "deprecated.daemonset.template.generation")},
	{"apps", "Deployment"}:         {derived: workloadDerivations("strategy", "deployment.kubernetes.io/revision")},
	{"apps", "ReplicaSet"}:         {derived: podDerivations("spec.template.spec")},
	{"apps", "StatefulSet"}:        {derived: workloadDerivations("updateStrategy", "")},
	{"batch", "CronJob"}:           {derived: podDerivations("spec.jobTemplate.spec.template.spec")},

	{admission, "MutatingAdmissionPolicy"}:          {clusterWide: true},
	{admission, "MutatingAdmissionPolicyBinding"}:   {clusterWide: true},
	{admission, "MutatingWebhookConfiguration"}:     {clusterWide: true, topLevel: "webhooks"},
	{admission, "ValidatingAdmissionPolicy"}:        {clusterWide: true},
	{admission, "ValidatingAdmissionPolicyBinding"}: {clusterWide: true},
	{admission, "ValidatingWebhookConfiguration"}:   {clusterWide: true, topLevel: "webhooks"},

	{flow, "FlowSchema"}:                 {clusterWide: true},
	{flow, "PriorityLevelConfiguration"}: {clusterWide: true},

	{network, "IPAddress"}:    {clusterWide: true},
	{network, "IngressClass"}: {clusterWide: true},
	{network, "ServiceCIDR"}:  {clusterWide: true},
	{network, "NetworkPolicy"}: {topLevel: "spec",
		derived: []Derivation{{"spec.egress", []string{"spec.policyTypes"}}}},

	{rbac, "ClusterRole"}: {clusterWide: true, topLevel: "aggregationRule rules",
		derived: []Derivation{{"aggregationRule", []string{"rules"}}}},
	{rbac, "ClusterRoleBinding"}: {clusterWide: true, topLevel: "roleRef subjects"},
	{rbac, "Role"}:               {topLevel: "rules"},
	{rbac, "RoleBinding"}:        {topLevel: "roleRef subjects"},

	{storage, "CSIDriver"}:          {clusterWide: true},
	{storage, "CSINode"}:            {clusterWide: true},
	{storage, "CSIStorageCapacity"}: {topLevel: "capacity maximumVolumeSize nodeTopology storageClassName"},
	{storage, "StorageClass"}: {clusterWide: true,
		topLevel: "allowVolumeExpansion allowedTopologies mountOptions parameters provisioner reclaimPolicy volumeBindingMode"},
	{storage, "VolumeAttachment"}:      {clusterWide: true},
	{storage, "VolumeAttributesClass"}: {clusterWide: true, topLevel: "driverName parameters"},

	{"apiregistration.k8s.io", "APIService"}:             {clusterWide: true},
	{"certificates.k8s.io", "CertificateSigningRequest"}: {clusterWide: true},
	{"certificates.k8s.io", "ClusterTrustBundle"}:        {clusterWide: true},
	{"discovery.k8s.io", "EndpointSlice"}:                {topLevel: "addressType endpoints ports"},
	{"node.k8s.io", "RuntimeClass"}:                      {clusterWide: true, topLevel: "handler overhead scheduling"},
	{"resource.k8s.io", "DeviceClass"}:                   {clusterWide: true},
	{"resource.k8s.io", "ResourceSlice"}:                 {clusterWide: true},
	{"scheduling.k8s.io", "PriorityClass"}:               {clusterWide: true, topLevel: "description globalDefault preemptionPolicy value"},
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

// podDerivations covers the deprecated alias that the server keeps equal to serviceAccountName.
func podDerivations(podSpec string) []Derivation {
	name, alias := podSpec+".serviceAccountName", podSpec+".serviceAccount"
	return []Derivation{{name, []string{alias}}, {alias, []string{name}}}
}

func workloadDerivations(strategy, revisionAnnotation string) []Derivation {
	derived := append(podDerivations("spec.template.spec"),
		Derivation{"spec." + strategy + ".type", []string{"spec." + strategy + ".rollingUpdate"}})
	if revisionAnnotation != "" {
		derived = append(derived, Derivation{"spec.template", []string{`metadata.annotations["` + revisionAnnotation + `"]`}})
	}
	return derived
}
