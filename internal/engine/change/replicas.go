package change

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// PriorReplicas is the replica count of an object that is deleted for a new one.
type PriorReplicas struct {
	// Live is the count that the object had, and Configured the one in its manifest, if any.
	Live, Configured json.Number
	// Ignored says that ignore_changes covers the count.
	Ignored bool
}

var replicasPath = morph.PathOf("spec", "replicas")

// For returns the count that a new object takes over, or "" if its manifest decides.
func (p PriorReplicas) For(spec object.Spec) json.Number {
	wanted := object.ReplicasOf(spec.Manifest)
	isDropped := wanted == "" && p.Configured != ""
	isComputed := wanted == p.Configured && morph.AnyCovers(spec.Computed, replicasPath)
	switch {
	case isDropped && (spec.ResetsReplicas || p.Live == "0"):
		// No autoscaler scales up from 0.
		return ""
	case wanted == "", isComputed, p.Ignored:
		return p.Live
	}
	return ""
}

// ConfiguredReplicas returns the count in the manifest as it was applied, or "".
func (r Recorded) ConfiguredReplicas() json.Number {
	return object.ReplicasOf(object.Prior{Manifest: r.Manifest, Record: r.Record}.Applied())
}

// DroppedReplicas returns the workloads whose manifest no longer has a replica count, and for which the content has no autoscaler.
func (r Request) DroppedReplicas() Inventory {
	dropped, pairs := Inventory{}, r.Pairs()
	for _, desired := range r.Objects {
		recorded := r.Recorded[pairs[desired.Key]]
		if !desired.Ref.GroupKind().Scalable() || recorded.ConfiguredReplicas() == "" || replicasPath.Get(desired.Manifest) != nil {
			continue
		}
		if !slices.ContainsFunc(r.Objects, func(other Desired) bool { return Scales(other.Manifest, desired.Ref) }) {
			dropped[desired.Key] = recorded
		}
	}
	return dropped
}

// Scales reports whether an object is an autoscaler of the workload. KEDA's may leave out the kind.
func Scales(autoscaler map[string]any, workload cluster.Ref) bool {
	target := payload.Object(autoscaler, "spec", "scaleTargetRef")
	return payload.Text(target, "name") == workload.Name && cmp.Or(payload.Text(target, "kind"), "Deployment") == workload.Kind
}
