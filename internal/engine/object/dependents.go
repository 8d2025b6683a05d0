package object

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file looks at what goes along with a deleted object.

var (
	claims = cluster.Resource{APIVersion: "v1", Kind: kinds.PVC.Name, Plural: "persistentvolumeclaims", Namespaced: true}
	pods   = cluster.Resource{APIVersion: "v1", Kind: "Pod", Plural: "pods", Namespaced: true}
)

// PlanDelete refuses a planned delete that would take an object of a protected kind.
// It returns the deletion with the names of the claims that go along, where those can be listed.
func PlanDelete(ctx context.Context, c *session.Cluster, d Deletion) (Deletion, error) {
	in := d.intent()
	if d.Deletes() && d.takesClaims() {
		owned, _ := goingAlong(ctx, c, payload.With(in.Manifest, d.Record.UID, "metadata", "uid"), claims)
		for _, claim := range owned {
			d.claims = append(d.claims, payload.Meta(claim, "name"))
		}
	}
	if err := d.CheckKind(c.Protected); err != nil || !d.mayTakeOthers(c.Protected) {
		return d, err
	}
	r, live, err := locate(ctx, c, in, wholeObject)
	if live != nil {
		err = checkProtection(ctx, c, d.of(live), live)
	}
	return d, in.subject(r).explain(err, "deleted")
}

// mayTakeOthers reports whether protected objects may go along. The dependents of
// other built-in kinds, such as a Deployment's pods, are made to come and go, and don't count.
func (d Deletion) mayTakeOthers(protected kinds.Selection) bool {
	if len(protected) == 0 || !d.Deletes() {
		return false
	}
	kind := d.Record.Ref.GroupKind()
	cascadesFromCustom := !kind.BuiltIn() && d.Policy != Orphan
	return d.TakesAlong() != "" || cascadesFromCustom
}

func checkProtection(ctx context.Context, c *session.Cluster, d Deletion, live map[string]any) error {
	if err := d.CheckKind(c.Protected); err != nil || !d.mayTakeOthers(c.Protected) {
		return err
	}
	resources, err := c.Resources(ctx, c.Protected)
	var names []string
	for _, resource := range resources {
		// A replacement keeps an owner's claims.
		if resource == claims && d.Why == Replaced && d.Record.Ref.GroupKind().Contents() == "" {
			continue
		}
		var objects []map[string]any
		objects, err = goingAlong(ctx, c, live, resource)
		if err != nil {
			break
		}
		for _, object := range objects {
			names = append(names, cluster.RefOf(object).String())
		}
	}
	switch {
	case len(names) > 0:
		return problem.New("Protected objects would be deleted", "%s would be deleted, and with it objects whose kind is in the provider's protected_kinds:\n\n%s\n\n%s",
			d.Record.Ref, problem.Indented(names), protectedAdvice)
	case err != nil:
		return Explain(err, d.Record.Ref, "checked for objects of the provider's protected_kinds")
	}
	return nil
}

// goingAlong lists the objects of one kind that are deleted together with live.
func goingAlong(ctx context.Context, c *session.Cluster, live map[string]any, resource cluster.Resource) ([]map[string]any, error) {
	ref := cluster.RefOf(live)
	switch kind := ref.GroupKind(); {
	case kind == kinds.CRD && kinds.DefinedBy(live) == kinds.Named(resource.APIVersion, resource.Kind):
		return c.List(ctx, resource, cluster.Selection{})
	case kind == kinds.Namespace && resource.Namespaced:
		return c.List(ctx, resource, cluster.Selection{Namespace: ref.Name})
	case kind.Contents() != "", ref.Namespace != "" && !resource.Namespaced:
		return nil, nil
	}
	objects, err := c.List(ctx, resource, cluster.Selection{Namespace: ref.Namespace})
	owners := map[string]bool{payload.Meta(live, "uid"): true}
	return slices.DeleteFunc(objects, func(object map[string]any) bool { return !isOwned(ctx, c, object, owners) }), err
}

// isOwned follows an object's owners upwards, and reports whether it comes to a uid that is true in known.
// It adds what it learns to known. An owner that cannot be read ends the chain.
func isOwned(ctx context.Context, c *session.Cluster, object map[string]any, known map[string]bool) bool {
	return slices.ContainsFunc(payload.List(object, "metadata", "ownerReferences"), func(reference any) bool {
		uid := payload.Text(reference, "uid")
		if _, seen := known[uid]; !seen {
			known[uid] = false
			_, owner, _ := Get(ctx, c, cluster.Ref{
				APIVersion: payload.Text(reference, "apiVersion"), Kind: payload.Text(reference, "kind"),
				Namespace: payload.Meta(object, "namespace"), Name: payload.Text(reference, "name"),
			})
			known[uid] = isOwned(ctx, c, owner, known)
		}
		return known[uid]
	})
}

// policyFor returns the policy under which live can be deleted without claims that the plan did not announce.
// Only an orphaning delete keeps them. It keeps a StatefulSet's pods too, which are returned so that they go after all.
func policyFor(ctx context.Context, c *session.Cluster, d Deletion, live map[string]any) (Policy, []Record, error) {
	switch {
	case d.Policy == Orphan || d.takesClaims():
		return d.Policy, nil, nil
	case kinds.DeletesPVCs(live):
		orphans, err := podsOf(ctx, c, live)
		if apierror.Is(err, apierror.Forbidden) {
			warnOfOrphans(ctx, d.Record.Ref, "pods")
			return Orphan, nil, nil
		}
		return Orphan, orphans, err
	case d.Why != Replaced || d.Record.Ref.GroupKind().BuiltIn():
		return d.Policy, nil, nil
	}
	owned, err := goingAlong(ctx, c, live, claims)
	if len(owned) > 0 {
		warnOfOrphans(ctx, d.Record.Ref, "other dependents")
		return Orphan, nil, nil
	}
	if apierror.Is(err, apierror.Forbidden) {
		err = nil
	}
	return d.Policy, nil, err
}

func warnOfOrphans(ctx context.Context, ref cluster.Ref, what string) {
	problem.Warn(ctx, problem.New("Dependents were left in the cluster", "%s was deleted without its dependents, so that its PersistentVolumeClaims are kept. "+
		"Its %s stay too. Delete those that its replacement does not adopt.", ref, what))
}

func podsOf(ctx context.Context, c *session.Cluster, set map[string]any) ([]Record, error) {
	selector := labels.Set{}
	for key, value := range payload.Object(set, "spec", "selector", "matchLabels") {
		selector[key] = payload.Text(value)
	}
	objects, err := c.List(ctx, pods, cluster.Selection{Namespace: payload.Meta(set, "namespace"), Labels: selector.String()})
	owners := map[string]bool{payload.Meta(set, "uid"): true}
	var records []Record
	for _, pod := range objects {
		if isOwned(ctx, c, pod, owners) {
			records = append(records, Record{Ref: cluster.RefOf(pod), UID: payload.Meta(pod, "uid")})
		}
	}
	return records, err
}
