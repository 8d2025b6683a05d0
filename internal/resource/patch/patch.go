// Package patch sets and removes some fields of an object that something else owns, and takes that back.
//
// A patch is a partial manifest. Objects merge by key and lists as their schema says; any other
// list is replaced. Each patch remembers the values that it overwrote. Without that memory, as
// when a Prior is built from a typed resource's state, taking a field back removes it.
// Either way a field that someone else has changed since is left alone.
package patch

import (
	"context"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/check"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Words is the ways out that a patch has.
var Words = object.Vocabulary{
	Replan:   "A patch never replaces its object.",
	Replace:  "change that field where the object is defined",
	Conflict: "To overwrite them, force conflicts on this resource. To leave them, remove them from it.",
	Drift:    "To leave a field to others, remove it from the patch.",
}

// Spec is what the user wants of a patch.
type Spec struct {
	// Of these, Manifest, Attribute, Sensitive, Manager and Force count. With Force nil,
	// a patch overwrites any manager but another patch; with false, none.
	object.Spec
	// Remove are the paths to take out of the object.
	Remove []morph.Path
}

// Record is what must be remembered about a patch. It is stored, so its JSON form is a promise.
type Record struct {
	object.Record
	Memory
}

// Memory is what the object would have without the patch.
type Memory struct {
	// Original is what it had at the patch's fields.
	Original map[string]any `json:"original,omitempty"`
	Removed  []Removal      `json:"removed,omitempty"`
}

// Prior is a patch as the state knows it. Its record needs at least a Ref.
type Prior struct {
	// Manifest is the stored one, which may show drift.
	Manifest map[string]any
	Record   Record
}

// Object returns the prior as package object knows it, or nil for nil.
func (p *Prior) Object() *object.Prior {
	if p == nil {
		return nil
	}
	return &object.Prior{Manifest: p.Manifest, Record: p.Record.Record}
}

// Apply sets the manifest's fields and removes those to be removed. It takes back what only the prior patch did.
func Apply(ctx context.Context, c *session.Cluster, spec Spec, prior *Prior) (Record, error) {
	var last outcome
	edit := newEdit(c, spec, prior, &last)
	result, err := edit.Run(ctx, c)
	if err != nil {
		return Record{}, err
	}
	if last.tookBack {
		removeManager(ctx, c, edit.Spec, result.Record, edit.Manager)
	}
	if prior != nil && prior.Record.Manager != "" && prior.Record.Manager != edit.Manager {
		removeManager(ctx, c, edit.Spec, result.Record, prior.Record.Manager)
	}
	return Record{result.Record, last.memory}, nil
}

// Check tries Apply by a dry run.
func Check(ctx context.Context, c *session.Cluster, spec Spec, prior *Prior) error {
	return newEdit(c, spec, prior, &outcome{}).Check(ctx, c)
}

// Revert removes what the patch added, and restores what it overwrote or removed. A missing object is no fault.
func Revert(ctx context.Context, c *session.Cluster, sensitive []morph.Path, prior Prior) error {
	nothing := object.Spec{Manifest: object.WithName(nil, prior.Record.Ref), Sensitive: sensitive, Manager: prior.Record.Manager}
	edit := newEdit(c, Spec{Spec: nothing}, &prior, &outcome{})
	result, err := edit.Undo(ctx, c)
	if result != nil {
		removeManager(ctx, c, edit.Spec, result.Record, edit.Manager)
	}
	return err
}

// Observation is what a refresh found.
type Observation struct {
	*object.Observation
	Record Record
	// Returned are the paths to be removed that the object has again.
	Returned []morph.Path
}

// Pending says why an apply has work to do that the manifest does not show, or is "".
func (o Observation) Pending() string {
	if len(o.Returned) == 0 {
		return ""
	}
	return "the object again has " + strings.Join(morph.Texts(o.Returned), ", ")
}

// Refresh reads the object and finds the patch's drift. It returns nil if the object is gone.
func Refresh(ctx context.Context, c *session.Cluster, spec Spec, record Record) (*Observation, error) {
	spec.Partial = true
	seen, err := object.Refresh(ctx, c, spec.Spec, record.Record)
	switch {
	case seen == nil:
		return nil, err
	case seen.Retired:
		return &Observation{Observation: seen, Record: record}, nil
	}
	fresh := Record{seen.Record, record.Memory}
	if fresh.Recreated {
		// This is a new object, which the patch has not touched.
		body, _ := morph.Body(object.Prior{Manifest: spec.Manifest, Record: record.Record}.Applied(), seen.Schema)
		fresh.UID, fresh.Recreated = payload.Meta(seen.Live, "uid"), false
		fresh.Memory = Memory{Original: payload.Object(project(seen.Live, body, seen.Schema))}
	}
	return &Observation{seen, fresh, returned(spec.Remove, fresh.Removed, seen.Live, seen.Schema)}, nil
}

// newEdit returns the edit for a patch. Last gets the outcome of each attempt, which the next one starts from.
func newEdit(c *session.Cluster, spec Spec, prior *Prior, last *outcome) object.Edit {
	spec.Manager, spec.Words = managerFor(spec, prior), Words
	spec.Guard = check.Guard(c, change.Request{Spec: spec.Spec})
	edit := object.Edit{Spec: spec.Spec, Prior: prior.Object()}
	edit.Change = func(d object.Draft) (map[string]any, error) {
		if err := checkConflicts(spec, prior, d); err != nil {
			return nil, err
		}
		*last = rewrite(spec, prior, d, *last)
		return last.object, nil
	}
	if len(spec.Remove) > 0 {
		edit.Verify = func(d object.Draft, answer map[string]any) error {
			return checkRemoved(d.Ref, returned(spec.Remove, last.memory.Removed, answer, d.Schema))
		}
	}
	return edit
}

func managerFor(spec Spec, prior *Prior) string {
	switch {
	case spec.Manager != "":
		return spec.Manager
	case prior != nil && ownership.IsPatch(prior.Record.Manager):
		return prior.Record.Manager
	}
	return ownership.PatchPrefix + object.NewAdoptionID()[:8]
}

// removeManager gives up a manager's ownership. Writing a value back makes us its owner, and its real owner's next apply would conflict.
// The values are right by now, so a failure is only a warning.
func removeManager(ctx context.Context, c *session.Cluster, spec object.Spec, record object.Record, manager string) {
	name := object.WithName(nil, record.Ref)
	_, err := object.Edit{
		Spec: object.Spec{Manifest: name, Manager: manager, Sensitive: spec.Sensitive}, Prior: &object.Prior{Manifest: name, Record: record},
		Change: func(d object.Draft) (map[string]any, error) {
			return ownership.RemoveManager(d.Live, ownership.Manager{Name: manager}), nil
		},
	}.Undo(ctx, c)
	if err != nil {
		problem.Warn(ctx, problem.New("Restored fields keep the patch as their manager",
			"%v The values are restored, but the next tool to change them may have to force a conflict with %q.", err, manager))
	}
}
