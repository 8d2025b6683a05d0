package change

import (
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Recorded is an object that a resource has in the cluster. It is stored, so its JSON form is a promise.
type Recorded struct {
	Record object.Record `json:"record"`
	// Version tells whether the object has changed since it was last read.
	Version string `json:"version,omitempty"`
	// Frozen are the paths at which the object's kind had rules that demand the old value, when it was last read.
	Frozen []morph.Path `json:"frozen,omitempty"`
	Run    Progress     `json:"run,omitempty"`
	// Expired says that the object is a Job which removed itself after it was seen to complete.
	Expired bool `json:"expired,omitempty"`
	// Tainted says that a failed create made or inherited the object.
	Tainted bool `json:"tainted,omitempty"`
	// Kept says that the object had Helm's annotation to keep it when it was last read.
	Kept bool `json:"kept,omitempty"`
	// Displaced says that a hook of the same name has been written over the object.
	Displaced bool `json:"displaced,omitempty"`
	// OwesRestart says that an apply has failed before it could restart the workload for its new configuration.
	OwesRestart bool `json:"owesRestart,omitempty"`
	// InCRDsFolder is as in Desired.
	InCRDsFolder bool `json:"crdsFolder,omitempty"`

	// Manifest and SourceText are the stored ones.
	Manifest   map[string]any `json:"-"`
	SourceText map[string]any `json:"-"`
	// Recovered says that the private data was missing, and that Manifest only tells which object this is.
	Recovered bool `json:"-"`
	// Adopted says that this apply has adopted the object.
	Adopted bool `json:"-"`
	// Overwritten is as in [object.Result], for this apply's write.
	Overwritten map[string]any `json:"-"`
}

// Observed returns the record with what an operation has found. It needs no copy of the manifest, which it has.
func (r Recorded) Observed(result *object.Result) Recorded {
	r.Record = result.Record
	r.Record.Applied = nil
	r.Version = versionOf(result.Live)
	r.Run = ProgressOf(result.Live)
	r.Kept = hasKeepAnnotation(result.Live)
	r.Expired = false
	r.Adopted = r.Adopted || result.Adopted
	r.Frozen = nil
	if !r.Record.Ref.GroupKind().BuiltIn() {
		r.Frozen = frozenPaths(result.Live, result.Schema, nil)
	}
	return r
}

// versionOf prefers the generation, which a change of status leaves alone.
func versionOf(live map[string]any) string {
	if generation := payload.Meta(live, "generation"); generation != "" {
		return payload.Meta(live, "uid") + "/" + generation
	}
	return payload.Meta(live, "resourceVersion")
}

// frozenPaths returns the paths of a live object at which its schema has a rule that demands the old value, once for each rule.
func frozenPaths(tree any, schema *openapi.Schema, at morph.Path) []morph.Path {
	if schema == nil {
		return nil
	}
	var paths []morph.Path
	for _, rule := range schema.Rules {
		if apierror.Freezes(rule) {
			paths = append(paths, at)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(payload.Object(tree))) {
		field, _ := schema.Field(key)
		paths = append(paths, frozenPaths(payload.At(tree, key), field, at.Field(key))...)
	}
	for i, item := range payload.List(tree) {
		paths = append(paths, frozenPaths(item, schema.Item(), at.Item(i))...)
	}
	return paths
}

// IsUnchangedSince reports whether the object and its kind's rules are as they were. A dry run then has the answer that it had.
func (r Recorded) IsUnchangedSince(earlier Recorded) bool {
	return r.Version == earlier.Version && slices.EqualFunc(r.Frozen, earlier.Frozen, slices.Equal)
}

// AsDesired returns the object as it was last applied.
func (r Recorded) AsDesired() Desired {
	return Desired{Ref: r.Record.Ref, Manifest: r.Manifest, SourceText: r.SourceText}
}

// Contains reports whether the recorded object is the Namespace or the CRD of another object, whose record may have only a Ref.
func (r Recorded) Contains(other object.Record) bool {
	kind := other.Ref.GroupKind()
	switch r.Record.Ref.GroupKind() {
	case kinds.CRD:
		return kinds.DefinedBy(r.Manifest) == kind || r.Record.Ref.Name == other.Plural+"."+kind.Group
	case kinds.Namespace:
		return other.Ref.Namespace == r.Record.Ref.Name
	}
	return false
}

// Inventory is a resource's recorded objects, by key.
type Inventory map[string]Recorded

// Keys returns the keys, sorted.
func (v Inventory) Keys() []string { return slices.Sorted(maps.Keys(v)) }

// Records returns the objects' records, in the order of their keys.
func (v Inventory) Records() []object.Record {
	records := make([]object.Record, 0, len(v))
	for _, key := range v.Keys() {
		records = append(records, v[key].Record)
	}
	return records
}

// IsUnfinished reports whether the objects are what a failed create left.
func (v Inventory) IsUnfinished() bool {
	return slices.ContainsFunc(v.Keys(), func(key string) bool { return v[key].Tainted })
}

// pair returns, for each desired object's key, the key of the recorded object that it stands for.
// Namespace is the connection's, or "" if that is not known.
func (v Inventory) pair(objects []Desired, namespace string) map[string]string {
	pairs, free := map[string]string{}, map[cluster.Ref]string{}
	for key, recorded := range v {
		free[recorded.Record.Ref.AnyVersion()] = key
	}
	for _, desired := range objects {
		if recorded, found := v[desired.Key]; found {
			pairs[desired.Key] = desired.Key
			delete(free, recorded.Record.Ref.AnyVersion())
		}
	}
	for _, desired := range objects {
		// A custom kind may turn out to be cluster-scoped.
		bare := desired.Ref.AnyVersion()
		bare.Namespace = ""
		for _, ref := range []cluster.Ref{desired.Placed(namespace), bare} {
			if key, found := free[ref]; found && pairs[desired.Key] == "" {
				pairs[desired.Key] = key
				delete(free, ref)
			}
		}
	}
	return pairs
}
