package check

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Guard returns the check that sees each write to an existing object, for [object.Spec].
// It is for what only the live object shows: what an adoption overwrites, and the PVCs that a scale-down deletes.
func Guard(c *session.Cluster, request change.Request) func(context.Context, object.Preview) error {
	return applying(c, request).guardFor(change.Deletion{})
}

// guardFor returns the guard of a write. Old is the delete of the object, should a new one take its place.
func (k *checker) guardFor(old change.Deletion) func(context.Context, object.Preview) error {
	return func(ctx context.Context, p object.Preview) error {
		var err error
		switch {
		case p.Adopts, p.Inherits && k.Operation != change.Replace:
			// Nothing tells whose run has left an object, so taking it counts as an adoption.
			err = k.checkAdoption(ctx, p)
		case p.Replaces && (old.Reason == change.Recreated || k.Note.Forced):
			err = k.checkNewSecret(p)
		case !p.Replaces:
			err = k.checkMark(p)
		}
		if _, isAdopted := errors.AsType[*AdoptedError](err); isAdopted && !k.isApplying() {
			// A write that the state does not know is then the other resource's, and no unfinished apply.
			warnOfAdopted(ctx, err)
			return k.checkScaleDown(ctx, p)
		}
		if err == nil && p.Unrecorded && !k.isApplying() {
			k.announceUnrecordedWrite(ctx, p)
		}
		// An old StatefulSet's pods go with it, unless it leaves them to the new one.
		if err == nil && (!p.Replaces || old.Policy == change.Orphan) {
			err = k.checkScaleDown(ctx, p)
		}
		if loss, isLoss := errors.AsType[*DataLossError](err); isLoss {
			loss.Allowed, loss.Words = k.AllowDataLoss, k.Words()
		}
		return err
	}
}

// checkAdoption names every path that an adoption changes or removes, and refuses one that loses data. It prints no value.
func (k *checker) checkAdoption(ctx context.Context, p object.Preview) error {
	changed, removed := p.Overwritten()
	lost := slices.DeleteFunc(lostByAdoption(p.Ref.GroupKind(), changed, removed), func(path morph.Path) bool { return k.isFromOwnManifest(p, path) })
	if len(lost) > 0 && !k.Allows(p.Ref) {
		what := fmt.Sprintf("Adopting %s would overwrite or remove what may be the only copy of:\n\n%s\n\nMake the %s match the object.",
			p.Ref, problem.IndentedInFull(morph.Texts(lost)), k.Words().Configuration)
		if p.Ref.GroupKind() == kinds.CRD {
			what = fmt.Sprintf("Adopting %s would remove these from it, and its objects would lose their values there:\n\n%s\n\n"+
				"The cluster may have a newer version of the CRD. Use that one.", p.Ref, problem.IndentedInFull(morph.Texts(lost)))
		}
		return &DataLossError{Losses: []Loss{{Object: p.Ref, What: what}}}
	}

	if p.Adopts && p.LeftUnfinished {
		problem.Warn(ctx, problem.New("Objects are left from a killed run", "%s was made by a run that was killed, for YAML that had other objects. "+
			"The apply looks for those that this YAML lacks, and the plan after it prunes them.", p.Ref))
	}
	var lines []string
	for _, path := range changed {
		lines = append(lines, "changes "+path.String())
	}
	for _, path := range removed {
		lines = append(lines, "removes "+path.String())
	}
	if len(lines) > 0 {
		problem.Warn(ctx, problem.New("Adopting changes "+p.Ref.String(), "%s exists, although the CLI shows a create. Adopting it:\n\n%s", p.Ref, problem.IndentedInFull(lines)))
	}
	return nil
}

// isFromOwnManifest reports whether a Secret's value comes from a client-side apply of a resource like this one, and so from a configuration.
// Such resources are often keyed by their YAML, so that editing a value destroys one of them and creates another.
// Other programs use the same manager's name, but only such an apply writes the last-applied annotation under it.
func (k *checker) isFromOwnManifest(p object.Preview, path morph.Path) bool {
	keys := path.Keys()
	if !k.Spec.ClientSide || p.Ref.GroupKind() != kinds.Secret || len(keys) != 2 {
		return false
	}
	ours := ownership.Owned(p.Live, ownership.Named(p.Manager))
	ownsValue := ours.Field("data").Field(keys[1]).Any() || ours.Field("stringData").Field(keys[1]).Any()
	return ownsValue && ours.Field("metadata").Field("annotations").Field(morph.LastApplied).Any()
}

// lostByAdoption returns the paths at which an adoption loses data: a Secret's values, and a CRD's versions and fields.
func lostByAdoption(kind kinds.Kind, changed, removed []morph.Path) []morph.Path {
	switch kind {
	case kinds.Secret:
		return slices.DeleteFunc(slices.Concat(changed, removed), func(path morph.Path) bool { return !morph.PathOf("data").Covers(path) })
	case kinds.CRD:
		return slices.DeleteFunc(slices.Clone(removed), func(path morph.Path) bool { return !declaresFields(path) })
	}
	return nil
}

// declaresFields reports whether removing a path of a CRD makes the server prune its objects' values, or stop serving them.
func declaresFields(path morph.Path) bool {
	keys := path.Keys()
	if len(keys) < 2 || keys[0] != "spec" || keys[1] != "versions" {
		return false
	}
	last, parent := keys[len(keys)-1], keys[len(keys)-2]
	isVersion := last == "versions" || (last == "name" && parent == "versions")
	holders := []string{"schema", "openAPIV3Schema", "properties", "additionalProperties", "items", "x-kubernetes-preserve-unknown-fields"}
	return isVersion || parent == "properties" || slices.Contains(holders, last)
}

// checkNewSecret refuses to replace a Secret that has values which no configuration holds, as after an import.
func (k *checker) checkNewSecret(p object.Preview) error {
	// The cluster fills a token in again.
	if p.Ref.GroupKind() != kinds.Secret || k.Allows(p.Ref) || p.Live["type"] == "kubernetes.io/service-account-token" {
		return nil
	}
	keys := valuesOfOthers(p.Live, p.After(), p.Manager)
	if len(keys) == 0 {
		return nil
	}
	what := fmt.Sprintf("%s needs a new object for its change, and the %s lacks the values of these keys, which something else has set: %s. Add them to it.",
		p.Ref, k.Words().Configuration, strings.Join(keys, ", "))
	return &DataLossError{Losses: []Loss{{Object: p.Ref, Reason: change.Recreated, What: what}}}
}

// valuesOfOthers returns the keys of a live Secret that the new one lacks and that Terraform has not written.
func valuesOfOthers(live, successor map[string]any, manager string) []string {
	ours := ownership.Owned(live, func(m ownership.Manager) bool { return m.Name == manager || ownership.IsTerraform(m) })
	return slices.DeleteFunc(slices.Sorted(maps.Keys(payload.Object(live, "data"))), func(key string) bool {
		isKept := payload.At(successor, "data", key) != nil || payload.At(successor, "stringData", key) != nil
		return isKept || ours.Field("data").Field(key).Any() || ours.Field("stringData").Field(key).Any()
	})
}

// announceUnknownAdoption names an existing object whose adoption no dry run can show.
func (k *checker) announceUnknownAdoption(ctx context.Context, step change.Step, spec object.Spec) {
	if spec.AdoptionID == "" || step.Object.Ref.Kind == "" || !payload.Known(payload.At(spec.Manifest, "metadata", "namespace")) {
		return
	}
	spec.Manifest, spec.SourceText = object.WithName(nil, step.Object.Ref), nil
	// The apply reports an object that cannot be read.
	if existing, _ := object.Look(ctx, k.cluster, spec, step.Object.Ref); existing != nil {
		ref := existing.Record.Ref
		problem.Warn(ctx, problem.New("Adopting may change "+ref.String(), "%s exists, although the CLI shows a create. Some of its new values are known only after apply, "+
			"so the apply names the paths that adopting it changes. It stops before it loses data that allow_data_loss does not name.", ref))
	}
}
