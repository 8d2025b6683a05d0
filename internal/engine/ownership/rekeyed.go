package ownership

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Rekeying is an item of ours whose key a person has changed. To the server it is one item gone and a stranger's added.
type Rekeying struct {
	// Body is the item's path in the body, and Live that of what became of it in the live object.
	Body, Live morph.Path
}

// Rekeyed finds the items that before and body both have and that live lacks, and for
// each an item that only kubectl has written and that differs from it in its key alone.
func Rekeyed(before, body, live map[string]any, schema *openapi.Schema) []Rekeying {
	byHand := func(path morph.Path) bool {
		owners := Owners(live, live, schema, path)
		return len(owners) > 0 && !slices.ContainsFunc(owners, func(name string) bool { return !isKubectl(name) })
	}
	return rekeyed(before, whole(body, schema), whole(live, schema), byHand)
}

func rekeyed(before any, body, live part, byHand func(morph.Path) bool) []Rekeying {
	var found []Rekeying
	others := live.parts()
	for _, ours := range body.parts() {
		had := ours.in(before)
		if had == nil {
			continue
		}
		if at := slices.IndexFunc(others, func(p part) bool { return p.element.Equals(ours.element) }); at >= 0 {
			found = append(found, rekeyed(had, ours, others[at], byHand)...)
			continue
		}
		at := slices.IndexFunc(others, func(p part) bool {
			isNew := p.element.Key != nil && p.in(body.value) == nil && p.in(before) == nil
			return isNew && sameButForKeys(had, p) && byHand(p.path)
		})
		if at >= 0 {
			found = append(found, Rekeying{ours.path, others[at].path})
			others = slices.Delete(others, at, at+1)
		}
	}
	return found
}

func sameButForKeys(applied any, live part) bool {
	rest := payload.Object(applied)
	for _, key := range live.container.Keys {
		rest = payload.Without(rest, key)
	}
	return len(morph.Baseline{}.Drift(rest, payload.Object(live.value), live.schema)) == 0
}
