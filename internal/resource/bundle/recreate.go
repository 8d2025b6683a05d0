package bundle

import (
	"context"
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func (s Spec) mayRecreate(member Member) bool {
	return !s.RefreshSkipped && s.Policy != object.Keep && !member.isKept()
}

// wasAnnounced reports whether the plan warned that the member would be recreated. Terraform passes nothing from that
// plan to the apply, but its dry run had the same answer if neither the object nor its kind's rules have changed since the refresh.
func (r *run) wasAnnounced(ctx context.Context, member Member) bool {
	if !r.mayRecreate(member) || member.Record.Ref.GroupKind().HoldsData() || member.Record.Recreated {
		return false
	}
	seen, err := object.Refresh(ctx, r.cluster, r.specFor(member.document()), member.Record)
	if err != nil || seen == nil || seen.Retired {
		return false
	}
	now := member.remember(seen.Result)
	return now.Version == member.Version && slices.EqualFunc(now.Frozen, member.Frozen, slices.Equal)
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

// warnOfUntried names an object whose change no dry run could try, because it is for a CRD that the same plan changes.
func (r *run) warnOfUntried(ctx context.Context, document Document, member Member) {
	changes := func(path morph.Path) bool {
		return !payload.Equal(path.Get(member.manifest), path.Get(document.Manifest))
	}
	if r.mayRecreate(member) && r.cluster.Redefines(document.Ref.GroupKind()) && slices.ContainsFunc(member.Frozen, changes) {
		problem.Warn(ctx, problem.New("The object may be replaced: "+member.Record.Ref.String(), "%s has changes in or beside fields that cannot change. "+
			"If its new CRD refuses them in place, it will be deleted and created anew.", member.Record.Ref))
	}
}

// createInPlaceOf deletes a member, once a dry run has accepted the new object, and creates that.
func (r *run) createInPlaceOf(ctx context.Context, key string, spec object.Spec, why object.Why) (*object.Result, error) {
	old := r.prior[key]
	if err := object.CheckSuccessor(ctx, r.cluster, spec, old.Record); err != nil {
		return nil, err
	}
	if err := object.Delete(ctx, r.cluster, r.deletion(old, why)); err != nil {
		return nil, err
	}
	r.move(key, "", old)
	return object.Apply(ctx, r.cluster, spec, nil)
}

// predecessorOf finds the leaving member that holds a port or an address which a new document asks for, as when a Service is renamed.
// It is one in whose place a dry run accepts the document.
func (r *run) predecessorOf(ctx context.Context, document Document) (key string, found bool) {
	for _, key := range r.rivalsOf(document) {
		if object.CheckSuccessor(ctx, r.cluster, r.specFor(document), r.prior[key].Record) == nil {
			return key, true
		}
	}
	return "", false
}

// rivalsOf returns the keys of the members to be pruned that may hold what the document asks for.
func (r *run) rivalsOf(document Document) []string {
	kind := document.Ref.GroupKind()
	if len(kind.Exclusive()) == 0 {
		return nil
	}
	leaving := r.prior.leaving(r.pairs)
	return slices.DeleteFunc(leaving.Keys(), func(key string) bool {
		return leaving[key].Record.Ref.GroupKind() != kind || !r.deletion(leaving[key], object.Destroyed).Deletes()
	})
}

// withRivals adds the way out to the refusal of a port or an address that a leaving member may hold.
func (r *run) withRivals(err error, document Document) error {
	var names []string
	for _, key := range r.rivalsOf(document) {
		names = append(names, r.prior[key].Record.Ref.String())
	}
	if len(names) == 0 {
		return err
	}
	fault := problem.List(err)[0]
	return problem.New(fault.Summary, "%s\n\nThese have left the bundle, but are deleted last:\n\n%s\n\n"+
		"If one of them holds it, take two applies: one that only removes that object, and one for the rest.", fault.Detail, problem.Indented(names)).Because(err)
}
