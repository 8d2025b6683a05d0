package ownership

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Rekeying is a list item of ours whose merge key a person has edited. The server sees that as our item removed and
// another manager's item added.
type Rekeying struct {
	// Body is the item's path in the body. Live is the path of the edited item in the live object.
	Body, Live morph.Path
}

// Rekeyed finds the list items whose merge key was edited with kubectl. Such an item is in both the last applied body
// and the new body, but not in the live object. The live object instead has an item that only kubectl wrote, and that
// differs in the merge key alone.
func Rekeyed(before, body, live map[string]any, schema *openapi.Schema) []Rekeying {
	byHand := func(path morph.Path) bool {
		owners := Owners(live, live, schema, path)
		return len(owners) > 0 && !slices.ContainsFunc(owners, func(name string) bool { return !isKubectl(name) })
	}
	return findRekeyedItems(before, rootField(body, schema), rootField(live, schema), byHand)
}

// findRekeyedItems is Rekeyed for one field and the fields below it.
func findRekeyedItems(before any, body, live ownableField, byHand func(morph.Path) bool) []Rekeying {
	var found []Rekeying
	others := live.listChildren()
	for _, ours := range body.listChildren() {
		had := ours.findIn(before)
		if had == nil {
			continue
		}
		if at := slices.IndexFunc(others, func(p ownableField) bool { return p.element.Equals(ours.element) }); at >= 0 {
			found = append(found, findRekeyedItems(had, ours, others[at], byHand)...)
			continue
		}
		at := slices.IndexFunc(others, func(p ownableField) bool {
			isNew := p.element.Key != nil && p.findIn(body.value) == nil && p.findIn(before) == nil
			return isNew && sameButForKeys(had, p) && byHand(p.path)
		})
		if at >= 0 {
			found = append(found, Rekeying{ours.path, others[at].path})
			others = slices.Delete(others, at, at+1)
		}
	}
	return found
}

func sameButForKeys(applied any, live ownableField) bool {
	rest := payload.Object(applied)
	for _, key := range live.container.Keys {
		rest = payload.Without(rest, key)
	}
	return len(morph.Baseline{}.Drift(rest, payload.Object(live.value), live.schema)) == 0
}
