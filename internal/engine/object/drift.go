package object

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Drift is a path of the body that has changed in the cluster, and the managers that own it now.
type Drift struct {
	Path morph.Path `json:"path"`
	By   []string   `json:"by,omitempty"`
	// How is empty for a value that is now another.
	How How `json:"how,omitempty"`
}

// How is what became of a value.
type How string

// What can become of a value, other than being changed.
const (
	Removed   How = "removed"
	Reordered How = "reordered"
	// Undeclared is a field that the kind's schema no longer has. No apply brings it back.
	Undeclared How = "undeclared"
)

// driftIn returns the manifest with the live values written in, and the paths at which they differ.
func (in intent) driftIn(live map[string]any, record Record) (map[string]any, []Drift) {
	visible, computed := record.Visible(live), in.leftToOthers(in.body, live)
	differences := slices.DeleteFunc(record.Baseline.Drift(in.body, visible, in.schema), func(d morph.Difference) bool {
		return morph.AnyCovers(computed, d.Path)
	})
	lists := slices.DeleteFunc(morph.Reordered(in.body, live, in.schema), func(list morph.Reordering) bool {
		return in.Partial || morph.AnyCovers(computed, list.Path) || containsPath(record.Unordered, list.Path)
	})
	var (
		all     []Drift
		rekeyed []ownership.Rekeying
	)
	if len(differences) > 0 && !in.Partial {
		rekeyed = ownership.Rekeyed(in.body, in.body, live, in.schema)
	}
	for i, d := range differences {
		if at := slices.IndexFunc(rekeyed, func(item ownership.Rekeying) bool { return slices.Equal(item.Body, d.Path) }); at >= 0 {
			differences[i].Live = in.withKeysOf(d.Path, rekeyed[at].Live.Get(visible))
			all = append(all, Drift{Path: d.Path, By: ownership.Owners(live, live, in.schema, rekeyed[at].Live)})
		} else {
			all = append(all, in.describe(d, live))
		}
	}
	if len(all)+len(lists) == 0 {
		return in.Manifest, nil
	}
	for _, list := range lists {
		all = append(all, Drift{Path: list.Path, How: Reordered})
	}
	return morph.WriteOrder(morph.WriteDrift(in.Manifest, in.body, differences, in.mask()), in.Manifest, in.body, lists), all
}

// leftToOthers returns the paths of a body at which a change is no drift.
func (in intent) leftToOthers(body, live map[string]any) []morph.Path {
	return slices.Concat(morph.Resolve(in.Computed, body), ownership.Narrowed(body, live, in.schema, in.manager()), in.takenByControllers(body, live))
}

// withKeysOf returns the body's item at path with the keys of a live one, so that a plan shows just those going back.
func (in intent) withKeysOf(path morph.Path, live any) any {
	item, list := payload.Object(path.Get(in.body)), path[:len(path)-1].Schema(in.schema)
	for _, key := range list.Keys {
		if changed := payload.With(item, payload.At(live, key), key); list.Identify(changed) != list.Identify(item) {
			item = changed
		}
	}
	return item
}

func (in intent) describe(d morph.Difference, live map[string]any) Drift {
	isUndeclared := func(f morph.Finding) bool { return f.Issue == morph.UnknownField && f.Path.Covers(d.Path) }
	switch {
	case d.Live != nil:
		return Drift{Path: d.Path, By: ownership.Owners(live, in.body, in.schema, d.Path)}
	case slices.ContainsFunc(in.findings, isUndeclared):
		return Drift{Path: d.Path, How: Undeclared}
	}
	return Drift{Path: d.Path, How: Removed}
}

// WarnOfDrift says what has happened to the object outside Terraform that applying spec will undo.
func WarnOfDrift(ctx context.Context, spec Spec, prior Prior) {
	if prior.Record.Recreated && !prior.Moved {
		problem.Warn(ctx, problem.New("The object was recreated outside Terraform: "+prior.Record.Ref.String(), "%s is not the object that was applied: that one was deleted, "+
			"and another has its name. Applying takes this one over, and a later destroy deletes it. "+
			"If it is somebody else's, choose another name or remove it from the configuration; until an apply, it is never deleted.", prior.Record.Ref))
	}
	if lines := undoneDrift(newIntent(spec, &prior)); len(lines) > 0 {
		problem.Warn(ctx, problem.New("The object was changed outside Terraform", "%s differs from what was applied:\n\n%s\n\n"+
			"The plan proposes to set these back to the configured values. %s", prior.Record.Ref, problem.Indented(lines), spec.Words.WithDefaults().Drift))
	}
}

// undoneDrift describes each drifted value that the intent puts back. An undeclared field has the schema's own warning.
func undoneDrift(in intent) []string {
	if len(in.prior.Record.Drift) == 0 {
		return nil
	}
	// Without a schema the bodies keep the manifests' own spelling, and so compare as those do.
	wanted, _ := morph.Body(in.Manifest, nil)
	refreshed, _ := morph.Body(in.prior.Manifest, nil)
	computed := morph.Resolve(in.Computed, wanted)
	var lines []string
	for _, drift := range in.prior.Record.Drift {
		value := drift.Path.Get(wanted)
		if value == nil || payload.Equal(value, drift.Path.Get(refreshed)) || morph.AnyCovers(computed, drift.Path) || drift.How == Undeclared {
			continue
		}
		line := fmt.Sprintf("%s was %s", drift.Path, cmp.Or(drift.How, "changed"))
		if len(drift.By) > 0 {
			line += " by " + strings.Join(drift.By, " and ")
		}
		lines = append(lines, line)
	}
	return lines
}
