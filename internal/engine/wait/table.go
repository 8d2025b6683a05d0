package wait

import (
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

// traits is what a wait knows about a kind. A kind without traits is checked by kstatus if it is built in, and
// otherwise by checkCustomResource.
type traits struct {
	// reportsObservedGeneration says that the kind's controller always reports the generation that it has seen.
	reportsObservedGeneration bool
	// runsToCompletion says that an object may be deleted because it has finished, as a Job with a TTL is.
	runsToCompletion bool
	// reportsFailedCreateInEvents says that only Events tell of pods that could not be created.
	reportsFailedCreateInEvents bool
	// hasBackoffLimit says that the kind has its own limit on crashes.
	hasBackoffLimit bool
	// updatesInOrder says that the controller, unless told otherwise, replaces no pod while one is not ready.
	updatesInOrder bool

	ready func(snapshot) progress
	// faults finds the faults that show in the object's own status.
	faults func(node) []fault
	// pods groups the object's pods by revision.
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

var traitsByKind = map[kinds.Kind]traits{
	deploymentKind:                       {reportsObservedGeneration: true, ready: deploymentReady, faults: deploymentFaults, pods: deploymentPods, related: withReplicaSets},
	{Group: "apps", Name: "StatefulSet"}: {reportsObservedGeneration: true, ready: statefulSetReady, pods: statefulSetPods, related: justPods, updatesInOrder: true, reportsFailedCreateInEvents: true},
	daemonSetKind:                        {reportsObservedGeneration: true, ready: daemonSetReady, pods: daemonSetPods, related: withRevisions, reportsFailedCreateInEvents: true},
	{Group: "apps", Name: "ReplicaSet"}:  {reportsObservedGeneration: true, ready: checkWithKstatus, faults: replicaFaults, pods: ownPods, related: justPods},
	{Name: "ReplicationController"}:      {reportsObservedGeneration: true, ready: allAvailable, faults: replicaFaults, pods: ownPods, related: justPods},
	{Group: "batch", Name: "Job"}:        {ready: jobComplete, faults: jobFaults, pods: ownPods, related: justPods, reportsFailedCreateInEvents: true, hasBackoffLimit: true, runsToCompletion: true},
	{Name: "Pod"}:                        {ready: podReady, faults: podFaults, pods: podItself},

	{Name: "PersistentVolumeClaim"}:                       {ready: pvcReady, related: []cluster.Resource{storageClassResource}},
	{Name: "Service"}:                                     {ready: serviceReady},
	{Group: "networking.k8s.io", Name: "Ingress"}:         {ready: hasAddress},
	{Group: "policy", Name: "PodDisruptionBudget"}:        {reportsObservedGeneration: true},
	{Group: "apiregistration.k8s.io", Name: "APIService"}: {ready: whenTrue("Available")},
	{Group: gateway, Name: "Gateway"}:                     {ready: whenTrue("Programmed")},
	{Group: gateway, Name: "GatewayClass"}:                {ready: whenTrue("Accepted")},

	kinds.CRD: {ready: whenTrue("Established"), faults: crdFaults},
}
