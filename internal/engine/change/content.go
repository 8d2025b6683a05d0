package change

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Desired is one object as the configuration gives it.
type Desired struct {
	// Key reads like Deployment.apps/shop/web. It depends on the configuration alone.
	Key string
	// Where is the object's place in the YAML, if it comes from YAML.
	Where string
	// Origin is the file of a chart that the object comes from, or "".
	Origin string
	// Ref lacks a namespace that is left to the connection, and a name that is to be generated.
	Ref      cluster.Ref
	Manifest map[string]any
	// SourceText has the source text of the scalars, if any reads otherwise than it is written; see [morph.AsWritten].
	SourceText map[string]any
	// InCRDsFolder says that the object is a CRD from a chart's crds/ folder.
	InCRDsFolder bool
}

// KeyOf returns the key of the object that a manifest names. A name that is to be generated ends in "*".
func KeyOf(ref cluster.Ref, manifest map[string]any) string {
	ref.Name = cmp.Or(ref.Name, payload.Meta(manifest, "generateName")+"*")
	return ref.Key()
}

// Name returns the object's name as messages give it.
func (d Desired) Name() string {
	ref := d.Ref
	ref.Name = cmp.Or(ref.Name, payload.Meta(d.Manifest, "generateName"))
	return ref.String()
}

// Placed returns a value that is equal for all the ways to name the object. Namespace is the connection's.
func (d Desired) Placed(namespace string) cluster.Ref {
	ref := d.Ref.AnyVersion()
	if !ref.GroupKind().ClusterScoped() {
		ref.Namespace = cmp.Or(ref.Namespace, namespace)
	}
	return ref
}

// isNamed reports whether the plan knows which object is meant.
func (d Desired) isNamed() bool {
	return d.Ref.Kind != "" && d.Ref.Name != "" && payload.Known(payload.At(d.Manifest, "metadata", "namespace"))
}

// asText returns a manifest with each scalar as it was written.
func asText(manifest, sourceText map[string]any) map[string]any {
	return morph.Respell(manifest, sourceText, func(_ morph.Path, _ any, text string) any { return text })
}

// Content is the objects that a configuration stands for. It depends on no cluster.
type Content struct {
	// Objects are the ordinary ones. They may hold unknown values.
	Objects []Desired
	// Hooks includes those that never run.
	Hooks []Hook
	// Unknown says that there is no telling yet which objects there are.
	Unknown bool
	// HookNamespace, if set, is where the hooks of an unknown content would run. It is "" for the connection's namespace.
	HookNamespace *string
}

// All returns the hooks' objects and then the ordinary ones.
func (c Content) All() []Desired {
	var all []Desired
	for _, hook := range c.Hooks {
		all = append(all, hook.Desired)
	}
	return append(all, c.Objects...)
}

// HasUnknownValues reports whether any object has a value that is known only after apply.
func (c Content) HasUnknownValues() bool {
	return slices.ContainsFunc(c.All(), func(d Desired) bool { return !payload.Known(d.Manifest) })
}

// IsOnlyHook reports whether the content has a hook under the key, and no ordinary object.
// A recorded object under such a key is no longer sent, but it has not left the YAML and so is not pruned.
func (c Content) IsOnlyHook(key string) bool {
	isHook := slices.ContainsFunc(c.Hooks, func(h Hook) bool { return h.Key == key })
	return isHook && !slices.ContainsFunc(c.Objects, func(d Desired) bool { return d.Key == key })
}

// mostDuplicates keeps YAML that is wrong throughout from filling the screen.
const mostDuplicates = 10

// CheckDistinct refuses two objects that have one identity.
func CheckDistinct(objects []Desired, identify func(Desired) string) error {
	var faults []error
	first := make(map[string]Desired, len(objects))
	for _, desired := range objects {
		earlier, repeated := first[identify(desired)]
		if !repeated {
			first[identify(desired)] = desired
			continue
		}
		faults = append(faults, problem.New("Two documents name one object",
			"In yaml, %s and %s are both %s, and they differ. Remove or rename one.", earlier.Where, desired.Where, desired.Ref))
	}
	return errors.Join(faults[:min(len(faults), mostDuplicates)]...)
}

// Kinds returns the kind of each ordinary object.
func (c Content) Kinds() []kinds.Kind {
	all := make([]kinds.Kind, len(c.Objects))
	for i, desired := range c.Objects {
		all[i] = desired.Ref.GroupKind()
	}
	return all
}
