// Package patch sets some fields of an object that something else owns, and takes them back.
//
// A patch is a partial manifest. Objects merge by key and lists as their schema says; any other
// list is replaced. Each patch remembers the values that it overwrote. Without that memory, as
// when a Prior is built from a typed resource's state, taking a field back removes it.
// Either way a field that someone else has changed since is left alone.
package patch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// managerPrefix begins the default field manager's name. Each patch has its own, so that it can tell its fields from another's.
const managerPrefix = "kubemorph-patch-"

// Record is what must be remembered about a patch. It is stored, so its JSON form is a promise.
type Record struct {
	lifecycle.Record
	// Original is what the object had at the patch's fields before it.
	Original map[string]any `json:"original,omitempty"`
}

// Prior is a patch as the state knows it. Its record needs at least a Ref.
type Prior struct {
	// Manifest is the stored one, which may show drift.
	Manifest map[string]any
	Record   Record
}

// Apply sets the manifest's fields, and takes back those that only the prior one had. Of spec it uses Manifest, Attribute,
// Sensitive, Manager and Force. With Force nil, it overwrites any manager but another patch; with false, none.
func Apply(ctx context.Context, client *cluster.Client, spec lifecycle.Spec, prior *Prior) (Record, error) {
	c := newChange(spec, prior)
	result, err := c.edit().Run(ctx, client)
	if err != nil {
		return Record{}, err
	}
	record := Record{result.Record, c.original}
	if c.tookBack {
		c.release(ctx, client, result.Record, c.spec.Manager)
	}
	if prior != nil && prior.Record.Manager != "" && prior.Record.Manager != c.spec.Manager {
		c.release(ctx, client, result.Record, prior.Record.Manager)
	}
	return record, nil
}

// Check tries Apply by a dry run.
func Check(ctx context.Context, client *cluster.Client, spec lifecycle.Spec, prior *Prior) error {
	return newChange(spec, prior).edit().Check(ctx, client)
}

// Revert removes what the patch added and restores what it overwrote. A missing object is no fault.
func Revert(ctx context.Context, client *cluster.Client, sensitive []morph.Path, prior Prior) error {
	c := newChange(lifecycle.Spec{Manifest: lifecycle.WithName(nil, prior.Record.Ref), Sensitive: sensitive, Manager: prior.Record.Manager}, &prior)
	edit := c.edit()
	edit.Undo = true
	result, err := edit.Run(ctx, client)
	if result != nil {
		c.release(ctx, client, result.Record, c.spec.Manager)
	}
	return err
}

// Refresh reads the object and finds the patch's drift. The observation is nil if the object is gone.
func Refresh(ctx context.Context, client *cluster.Client, spec lifecycle.Spec, record Record) (*lifecycle.Observation, Record, error) {
	seen, err := lifecycle.Refresh(ctx, client, spec, record.Record)
	if seen == nil || seen.Retired {
		return seen, record, err
	}
	fresh := Record{seen.Record, record.Original}
	if record.UID != "" && record.UID != seen.Record.UID {
		// This is a new object, which the patch has not touched.
		body, _ := morph.Body(applied(spec.Manifest, record), seen.Schema)
		fresh.Original, _ = project(seen.Live, body, seen.Schema).(map[string]any)
	}
	return seen, fresh, nil
}

func applied(stored map[string]any, record Record) map[string]any {
	if record.Applied != nil {
		return record.Applied
	}
	return stored
}

// change is one Apply or Revert.
type change struct {
	spec  lifecycle.Spec
	prior *Prior

	// original and tookBack describe the latest attempt.
	original map[string]any
	tookBack bool
}

func newChange(spec lifecycle.Spec, prior *Prior) *change {
	if spec.Manager == "" {
		spec.Manager = managerPrefix + lifecycle.NewOwner()[:8]
		if prior != nil && strings.HasPrefix(prior.Record.Manager, managerPrefix) {
			spec.Manager = prior.Record.Manager
		}
	}
	return &change{spec: spec, prior: prior}
}

func (c *change) edit() lifecycle.Edit {
	edit := lifecycle.Edit{Spec: c.spec, Change: c.rewrite}
	if c.prior != nil {
		edit.Prior = &lifecycle.Prior{Manifest: applied(c.prior.Manifest, c.prior.Record), Record: c.prior.Record.Record}
	}
	return edit
}

func (c *change) isOurs(name string) bool {
	return name == c.spec.Manager || c.prior != nil && name == c.prior.Record.Manager
}

func (c *change) rewrite(d lifecycle.Draft) (map[string]any, error) {
	if err := c.checkConflicts(d); err != nil {
		return nil, err
	}
	others := ownership.Owned(d.Live, func(m ownership.Manager) bool { return !c.isOurs(m.Name) })
	base, unpatched := d.Live, d.Live
	if c.original != nil {
		// The attempt before this one may have landed although its answer was lost.
		unpatched = undoing{morph.Baseline{}.Drift(d.Body, d.Live, d.Schema)}.object(unpatched, d.Body, c.original, nil, d.Schema, others)
	}
	if c.prior != nil && (c.prior.Record.UID == "" || c.prior.Record.UID == cluster.Meta(d.Live, "uid")) {
		record := c.prior.Record
		base = undoing{record.Baseline.Drift(d.Before, d.Live, d.Schema)}.object(base, d.Before, record.Original, d.Body, d.Schema, others)
		unpatched = undoing{}.object(unpatched, d.Before, record.Original, nil, d.Schema, others)
	}
	c.tookBack = c.tookBack || !payload.Equal(base, d.Live)
	c.original, _ = project(unpatched, d.Body, d.Schema).(map[string]any)
	wanted, _ := overlay(base, d.Body, d.Schema).(map[string]any)
	return wanted, nil
}

func (c *change) checkConflicts(d lifecycle.Draft) error {
	if c.spec.Force != nil && *c.spec.Force {
		return nil
	}
	var lines []string
	for _, difference := range (morph.Baseline{}).Drift(d.Body, d.Live, d.Schema) {
		owners := slices.DeleteFunc(ownership.Owners(d.Live, d.Body, d.Schema, difference.Path), func(name string) bool {
			return c.isOurs(name) || c.spec.Force == nil && !strings.HasPrefix(name, managerPrefix)
		})
		if difference.Live != nil && len(owners) > 0 {
			lines = append(lines, fmt.Sprintf("  %s: conflict with %q", difference.Path, owners[0]))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return problem.New("Field manager conflict", "%s cannot be patched, because another manager has set its fields to other values:\n\n%s\n\n"+
		"To overwrite them, force conflicts on this resource. To leave them, remove them from it.", d.Ref, strings.Join(lines, "\n"))
}

// release gives up a manager's ownership. Writing a value back makes us its owner, and its real owner's next apply would conflict.
// The values are right by now, so a failure is only a warning.
func (c *change) release(ctx context.Context, client *cluster.Client, record lifecycle.Record, manager string) {
	name := lifecycle.WithName(nil, record.Ref)
	_, err := lifecycle.Edit{
		Spec: lifecycle.Spec{Manifest: name, Manager: manager}, Prior: &lifecycle.Prior{Manifest: name, Record: record}, Undo: true,
		Change: func(d lifecycle.Draft) (map[string]any, error) {
			return ownership.Release(d.Live, ownership.Manager{Name: manager}), nil
		},
	}.Run(ctx, client)
	if err != nil {
		problem.Warn(ctx, problem.New("Restored fields keep the patch as their manager",
			"%v The values are restored, but the next tool to change them may have to force a conflict with %q.", err, manager))
	}
}
