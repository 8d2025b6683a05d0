package lifecycle

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/writeonly"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// outgoing returns what goes to the server: the body less what is left to others, plus the write-only values and the mark.
func (o *operation) outgoing() map[string]any {
	sent := WithName(o.yield().From(o.body), o.ref)
	fromLive := o.keepsWriteOnly() || !payload.Equal(sent, o.body)
	if merged, ok := writeonly.Merge(sent, o.writeOnlyValues(), o.schema).(map[string]any); ok {
		sent = merged
	}
	if fromLive {
		sent = o.forVersionRead(sent)
	}
	if o.adopting {
		return withMark(sent, o.Owner)
	}
	return withMark(sent, Mark(o.live))
}

func (o *operation) yield() ownership.Yield {
	if o.live == nil {
		return ownership.Yield{}
	}
	y := ownership.Yield{Live: o.live, Schema: o.schema, Computed: o.Computed}
	y.Ours = ownership.Owned(o.live, func(m ownership.Manager) bool { return ownership.Is(o.manager())(m) || o.succeeds(m) })
	var drift []morph.Difference
	if o.arriving() {
		drift = morph.Baseline{}.Drift(o.body, o.live, o.schema)
	} else {
		y.Before, _ = o.bodyOf(o.prior.Manifest)
		y.Held = o.held(y.Before)
		drift = o.prior.Record.Baseline.Drift(y.Before, o.prior.Record.Visible(o.live), o.schema)
	}
	for _, d := range drift {
		if !o.isComputed(d.Path) {
			y.Drifted = append(y.Drifted, d.Path)
		}
	}
	return y
}

// arriving reports whether the live object's fields are still an earlier tool's.
func (o *operation) arriving() bool { return o.adopting || o.prior.Record.Takeover }

// held returns the paths at which the manifest still has what a refresh wrote into the state.
func (o *operation) held(before map[string]any) []morph.Path {
	paths := slices.Clone(o.prior.Record.Held)
	for _, drift := range o.prior.Record.Drift {
		if !slices.ContainsFunc(paths, func(path morph.Path) bool { return slices.Equal(path, drift.Path) }) {
			paths = append(paths, drift.Path)
		}
	}
	return slices.DeleteFunc(paths, func(path morph.Path) bool {
		value := path.Get(o.body)
		return value == nil || !payload.Equal(value, path.Get(before)) || !sameItems(path, o.body, before, o.schema)
	})
}

func (o *operation) keepsWriteOnly() bool {
	return o.KeepWriteOnly && o.live != nil && !o.adopting && o.prior.Record.WriteOnly != nil
}

// writeOnlyOutline follows the configuration, unless a plan does not know that yet.
func (o *operation) writeOnlyOutline() any {
	if o.secret != nil {
		return writeonly.Outline(o.secret, o.schema)
	}
	if o.keepsWriteOnly() {
		return o.prior.Record.WriteOnly
	}
	return nil
}

// writeOnlyValues are the configured ones. While their revision stands, those that the cluster has from us take their place.
func (o *operation) writeOnlyValues() any {
	outline := o.writeOnlyOutline()
	if outline == nil {
		return nil
	}
	configured, _ := writeonly.Pick(o.secret, outline)
	if !o.keepsWriteOnly() {
		return configured
	}
	sent, _ := writeonly.Pick(o.live, o.prior.Record.WriteOnly)
	kept, _ := writeonly.Pick(sent, outline)
	return writeonly.Merge(configured, kept, o.schema)
}

// record describes an apply that the server gave this answer to.
func (o *operation) record(answer map[string]any) Record {
	record := Record{Manager: o.manager(), WriteOnly: o.writeOnlyOutline()}
	if answer == nil {
		return record
	}
	if o.live != nil && !o.arriving() {
		before, _ := o.bodyOf(o.prior.Manifest)
		record.Held = o.held(before)
	}
	record.Baseline = morph.NewBaseline(o.body, record.Visible(answer), o.schema)
	record.Baseline.Differences = slices.DeleteFunc(record.Baseline.Differences, func(d morph.Difference) bool {
		return slices.ContainsFunc(record.Held, func(held morph.Path) bool { return held.Covers(d.Path) })
	})
	return record
}

// sameItems reports whether path leads through the same items of merging lists in both bodies.
func sameItems(path morph.Path, a, b any, schema *openapi.Schema) bool {
	for i := range path {
		list, item := path[:i].Schema(schema), path[:i+1]
		if list.Merges() && list.Identify(item.Get(a)) != list.Identify(item.Get(b)) {
			return false
		}
	}
	return true
}
