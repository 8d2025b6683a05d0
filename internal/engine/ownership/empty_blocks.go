package ownership

import (
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/pairing"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// EmptyBlocks keeps the {} that hashicorp/kubernetes has written for each block that a manifest has as null.
// Pruning one would restart the pods, or change what a selector matches.
type EmptyBlocks struct {
	// Before is the body that was last applied. What it has is the user's own, and may be dropped.
	Before map[string]any
	// WithNulls is the new body with a value wherever its manifest has a null.
	WithNulls map[string]any
	Live      map[string]any
	Schema    *openapi.Schema
	Ours      Fields
}

// AddTo returns sent with the empty blocks that the live object has from us.
func (b EmptyBlocks) AddTo(sent map[string]any) map[string]any {
	root := blockVersions{fieldVersions: fieldVersions{sent: sent, before: b.Before, live: b.Live, schema: b.Schema, ours: b.Ours}, withNulls: b.WithNulls}
	return payload.Object(root.withEmptyBlocks())
}

type blockVersions struct {
	fieldVersions
	withNulls any
	// insideAtomic says that the place is inside an atomic value, whose owner it has.
	insideAtomic bool
	// mayBeNew says that the place is in an item which has no key and has changed, and so may be another item altogether.
	mayBeNew bool
}

func (p blockVersions) atField(key string) blockVersions {
	field := blockVersions{p.fieldVersions.atField(key), payload.At(p.withNulls, key), p.insideAtomic || isAtomic(p.schema), p.mayBeNew}
	if field.insideAtomic {
		field.ours = p.ours
	}
	return field
}

func (p blockVersions) withEmptyBlocks() any {
	switch sent := p.sent.(type) {
	case map[string]any:
		fields := maps.Clone(sent)
		// A block belongs to the type beside it, as rollingUpdate does.
		hasOtherType := !payload.Equal(sent["type"], payload.At(p.before, "type"))
		for key := range payload.Object(p.live) {
			field := p.atField(key)
			isStillNull := field.before == nil && (field.withNulls != nil || !field.mayBeNew)
			if field.sent != nil {
				fields[key] = field.withEmptyBlocks()
			} else if block, isEmpty := field.findEmptyBlock(); isEmpty && isStillNull && !hasOtherType {
				fields[key] = block
			}
		}
		return fields
	case []any:
		items := make([]any, len(sent))
		for i, item := range p.matchItems(sent) {
			items[i] = item.withEmptyBlocks()
		}
		return items
	}
	return p.sent
}

// matchItems returns the place of each item. In a list without keys, a new item must not get the blocks of the one whose position it takes.
func (p blockVersions) matchItems(sent []any) []blockVersions {
	places := make([]blockVersions, len(sent))
	if p.schema.Merges() && !p.insideAtomic {
		for i, item := range sent {
			places[i] = blockVersions{fieldVersions: p.atItem(i), withNulls: p.schema.Match(p.withNulls, item)}
		}
		return places
	}
	before, live := payload.List(p.before), payload.List(p.live)
	pairs := pairing.New(len(sent), len(before))
	pairs.Pair(func(i, j int) bool { return payload.Equal(sent[i], before[j]) })
	pairs.PairBest(func(i, j int) int { return countSharedValues(sent[i], before[j]) })
	pairs.Pair(func(i, j int) bool { return i == j })
	for i, j := range pairs.To {
		places[i] = blockVersions{fieldVersions{sent: sent[i], schema: p.schema.Item(), ours: p.ours}, morph.Path{}.Item(i).Get(p.withNulls), true, true}
		if j >= 0 && len(live) == len(before) {
			places[i].before, places[i].live, places[i].mayBeNew = before[j], live[j], !payload.Equal(sent[i], before[j])
		}
	}
	return places
}

// countSharedValues counts the fields that two items have in common, and the items that their lists have.
func countSharedValues(a, b any) (count int) {
	for key, value := range payload.Object(a) {
		other := payload.At(b, key)
		for _, item := range payload.List(value) {
			if payload.Contains(payload.List(other), item) {
				count++
			}
		}
		if payload.Equal(value, other) {
			count++
		}
	}
	return count
}

// findEmptyBlock returns the block that we have written here with no value in it, if there is one. The server may have added defaults.
func (p blockVersions) findEmptyBlock() (_ map[string]any, isEmpty bool) {
	live, isObject := p.live.(map[string]any)
	if !isObject || !p.ours.Any() {
		return nil, false
	}
	block := map[string]any{}
	for key, value := range live {
		field := p.atField(key)
		inner, isEmpty := field.findEmptyBlock()
		switch {
		case isEmpty:
			block[key] = inner
		case field.ours.Any() && !field.schema.IsDefault(value):
			return nil, false
		}
	}
	return block, true
}
