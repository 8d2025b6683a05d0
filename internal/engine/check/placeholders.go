package check

import (
	"cmp"
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
)

// refusePlaceholders refuses the whole change if one of its writes would be refused for a placeholder,
// so that nothing has been written or deleted by then.
func (k *checker) refusePlaceholders(set change.Set) error {
	var faults []error
	for _, step := range append(set.Steps(change.Verb.Writes), set.HookRuns()...) {
		fault := object.RefusePlaceholders(step.Object.Name(), step.Object.Manifest, k.Spec.WriteOnly)
		if step.Verb == change.Create {
			fault = cmp.Or(fault, object.RefuseUnfilled(step.Object.Name(), step.Object.Manifest))
		}
		faults = append(faults, fault)
	}
	return errors.Join(faults...)
}
