package ownership

import (
	"maps"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/pairing"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// EmptyBlocks keeps the {} that hashicorp/kubernetes wrote for each block that is null in a manifest. Pruning such a
// block would restart the pods, or change what a selector matches.
type EmptyBlocks struct {
	// Before is the body that was last applied. The user configured its blocks, so a block of Before may be pruned.
	Before map[string]any
	// WithNulls is the new body, with a value at each path where the manifest has a null.
	WithNulls map[string]any
	Live      map[string]any
	Schema    *openapi.Schema
	Ours      Fields
}

// AddTo returns the sent body plus the empty blocks that our field manager owns in the live object.
func (b EmptyBlocks) AddTo(sent map[string]any) map[string]any {
	root := blockVersions{fieldVersions: fieldVersions{sent: sent, before: b.Before, live: b.Live, schema: b.Schema, ours: b.Ours}, withNulls: b.WithNulls}
	return payload.Object(root.withEmptyBlocks())
}

type blockVersions struct {
	fieldVersions
	withNulls any
	// insideAtomic says that the path is inside an atomic value. The owner of the atomic value owns this path too.
	insideAtomic bool
	// mayBeNew says that the path is in a list item that has no merge key and has changed, and so may be a different
	// item.
	mayBeNew bool
}

func (p blockVersions) atField(key string) blockVersions {
	field := blockVersions{
		fieldVersions: p.fieldVersions.atField(key),
		withNulls:     payload.At(p.withNulls, key),
		insideAtomic:  p.insideAtomic || isAtomic(p.schema),
		mayBeNew:      p.mayBeNew,
	}
	if field.insideAtomic {
		field.ours = p.ours
	}
	return field
}

// withEmptyBlocks returns the sent value at this path, plus the empty blocks that we own in the live value.
func (p blockVersions) withEmptyBlocks() any {
	switch sent := p.sent.(type) {
	case map[string]any:
		fields := maps.Clone(sent)
		// Keep no empty block when the sibling field "type" changes. A block such as rollingUpdate is valid for one
		// type only.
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

// matchItems pairs each sent item with its last applied and live versions. In a list without merge keys, a new item
// must not get the empty blocks of the old item at its position.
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
		places[i] = blockVersions{
			fieldVersions: fieldVersions{sent: sent[i], schema: p.schema.Item(), ours: p.ours},
			withNulls:     morph.Path{}.Item(i).Get(p.withNulls),
			insideAtomic:  true,
			mayBeNew:      true,
		}
		if j >= 0 && len(live) == len(before) {
			places[i].before = before[j]
			places[i].live = live[j]
			places[i].mayBeNew = !payload.Equal(sent[i], before[j])
		}
	}
	return places
}

// countSharedValues counts the equal fields of two items, plus the equal elements of their lists.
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

// findEmptyBlock returns the block that our field manager wrote at this path with no value in it, if there is such a
// block. Defaults that the server added do not count as values.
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
