package wait

import (
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

// traits is what a wait knows about a kind. A kind with none follows the conventions.
type traits struct {
	// observed says that the kind's controller always reports the generation that it has seen.
	observed bool
	// finishes says that an object may be cleared away because it has done its work.
	finishes bool
	// refusedInEvents says that only Events tell of pods that could not be created.
	refusedInEvents bool
	// retries says that the kind has its own limit on crashes.
	retries bool
	// ordered says that the controller, unless told otherwise, replaces no pod while one is not ready.
	ordered bool

	ready func(snapshot) progress
	// faults finds those that show in the object itself.
	faults func(node) []fault
	// pods finds those of the current revision.
	pods func(snapshot) revision
	// related are the kinds that the functions above look at, besides Events.
	related []cluster.Resource
}

var (
	podResource          = cluster.Resource{APIVersion: "v1", Kind: "Pod", Plural: "pods", Namespaced: true}
	eventResource        = cluster.Resource{APIVersion: "v1", Kind: "Event", Plural: "events", Namespaced: true}
	configMapResource    = cluster.Resource{APIVersion: "v1", Kind: "ConfigMap", Plural: "configmaps", Namespaced: true}
	secretResource       = cluster.Resource{APIVersion: "v1", Kind: "Secret", Plural: "secrets", Namespaced: true}
	replicaSetResource   = cluster.Resource{APIVersion: "apps/v1", Kind: "ReplicaSet", Plural: "replicasets", Namespaced: true}
	revisionResource     = cluster.Resource{APIVersion: "apps/v1", Kind: "ControllerRevision", Plural: "controllerrevisions", Namespaced: true}
	storageClassResource = cluster.Resource{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass", Plural: "storageclasses"}

	justPods        = []cluster.Resource{podResource}
	withReplicaSets = []cluster.Resource{replicaSetResource, podResource}
	withRevisions   = []cluster.Resource{revisionResource, podResource}
)

const gateway = "gateway.networking.k8s.io"

var table = map[kinds.Kind]traits{
	deploymentKind:                       {observed: true, ready: deploymentReady, faults: deploymentFaults, pods: deploymentPods, related: withReplicaSets},
	{Group: "apps", Name: "StatefulSet"}: {observed: true, ready: statefulSetReady, pods: statefulSetPods, related: justPods, ordered: true, refusedInEvents: true},
	daemonSetKind:                        {observed: true, ready: daemonSetReady, pods: daemonSetPods, related: withRevisions, refusedInEvents: true},
	{Group: "apps", Name: "ReplicaSet"}:  {observed: true, ready: byKstatus, faults: replicaFaults, pods: ownPods, related: justPods},
	{Name: "ReplicationController"}:      {observed: true, ready: allAvailable, faults: replicaFaults, pods: ownPods, related: justPods},
	{Group: "batch", Name: "Job"}:        {ready: jobComplete, faults: jobFaults, pods: ownPods, related: justPods, refusedInEvents: true, retries: true, finishes: true},
	{Name: "Pod"}:                        {ready: podReady, faults: podFaults, pods: podItself},

	{Name: "PersistentVolumeClaim"}:                       {ready: claimReady, related: []cluster.Resource{storageClassResource}},
	{Name: "Service"}:                                     {ready: serviceReady},
	{Group: "networking.k8s.io", Name: "Ingress"}:         {ready: hasAddress},
	{Group: "policy", Name: "PodDisruptionBudget"}:        {observed: true},
	{Group: "apiregistration.k8s.io", Name: "APIService"}: {ready: whenTrue("Available")},
	{Group: gateway, Name: "Gateway"}:                     {ready: whenTrue("Programmed")},
	{Group: gateway, Name: "GatewayClass"}:                {ready: whenTrue("Accepted")},

	kinds.CRD: {ready: whenTrue("Established"), faults: definitionFaults},
}
