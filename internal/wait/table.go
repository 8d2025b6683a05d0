package wait

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kinds"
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

	ready func(context.Context, sighting) progress
	// faults finds those that show in the object itself.
	faults func(node) []fault
	// pods finds those of the current revision.
	pods func(context.Context, sighting) (revision, error)
	// blocking finds the earlier ones that keep the controller from going on.
	blocking func(context.Context, sighting) []node
}

const gateway = "gateway.networking.k8s.io"

var table = map[kinds.Kind]traits{
	{Group: "apps", Name: "Deployment"}:  {observed: true, ready: deploymentReady, faults: deploymentFaults, pods: deploymentPods},
	{Group: "apps", Name: "StatefulSet"}: {observed: true, ready: statefulSetReady, pods: statefulSetPods, blocking: unreadyEarlierPods, refusedInEvents: true},
	{Group: "apps", Name: "DaemonSet"}:   {observed: true, ready: daemonSetReady, pods: daemonSetPods, refusedInEvents: true},
	{Group: "apps", Name: "ReplicaSet"}:  {observed: true, ready: byKstatus, faults: replicaFaults, pods: ownPods},
	{Name: "ReplicationController"}:      {observed: true, ready: allAvailable, faults: replicaFaults, pods: ownPods},
	{Group: "batch", Name: "Job"}:        {ready: jobComplete, faults: jobFaults, pods: ownPods, refusedInEvents: true, retries: true, finishes: true},
	{Name: "Pod"}:                        {ready: podReady, faults: podFaults, pods: podItself},

	{Name: "PersistentVolumeClaim"}:                       {ready: claimReady},
	{Name: "Service"}:                                     {ready: serviceReady},
	{Group: "networking.k8s.io", Name: "Ingress"}:         {ready: hasAddress},
	{Group: "policy", Name: "PodDisruptionBudget"}:        {observed: true},
	{Group: "apiregistration.k8s.io", Name: "APIService"}: {ready: whenTrue("Available")},
	{Group: gateway, Name: "Gateway"}:                     {ready: whenTrue("Programmed")},
	{Group: gateway, Name: "GatewayClass"}:                {ready: whenTrue("Accepted")},

	kinds.CRD: {ready: whenTrue("Established"), faults: definitionFaults},
}
