package typed

import (
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// A plan prints the state's arguments. So the state gets a placeholder for a hidden value that no configuration has
// given, whether the value has drifted or an import has found it. This file puts those placeholders in, and
// placeholders.go finds the values that they stand for.

// withHiddenValuesMasked returns the live object with placeholders for the values that the state must not show. Prior
// is the state or the plan. An import has neither.
func (o *operation) withHiddenValuesMasked(live, prior map[string]any) map[string]any {
	var hidden map[string]any
	if isImport := attr.In(prior, "metadata") == nil; isImport {
		hidden = morph.WithoutEnvValues(morph.WithoutCredentials(live))
	} else {
		hidden = maskHiddenDrift(live, o.kind.buildObject(o.ref, prior, nil))
	}
	if o.kind.groupKind() == kinds.Secret {
		// Keep a Secret's data. Its arguments are sensitive anyway, and modules read the values that a controller wrote
		// there.
		return payload.With(hidden, payload.NFC(live["data"]), "data")
	}
	return hidden
}

// maskHiddenDrift returns the live object with a placeholder for each hidden value that the known tree does not have,
// and wherever the known tree has a placeholder already.
func maskHiddenDrift(live, known map[string]any) map[string]any {
	live = payload.Object(payload.NFC(live))
	isKnown := map[string]bool{"": true}
	for _, text := range textsIn(known) {
		isKnown[text] = true
	}
	masked := morph.NewMask(live, nil).Replace(live, nil, func(_ morph.Path, hidden any) any {
		if text, isText := hidden.(string); isText && !isKnown[text] {
			return morph.Placeholder
		}
		return hidden
	})
	// A password stays hidden even if its text is known for another reason, such as "postgres" as a container's name.
	for _, site := range locatePlaceholders(known, live, pairWithLive) {
		value := site.other.Get(live)
		if payload.Text(value) != "" {
			masked = site.other.Set(masked, morph.Placeholder)
		}
		for _, at := range pairTextsWithLive(payload.List(site.own.Get(known)), payload.List(value)) {
			masked = site.other.Item(at).Set(masked, morph.Placeholder)
		}
	}
	return payload.Object(masked)
}

func textsIn(tree any) []string {
	if text, isText := tree.(string); isText {
		return []string{text}
	}
	var texts []string
	for _, value := range payload.Object(tree) {
		texts = append(texts, textsIn(value)...)
	}
	for _, item := range payload.List(tree) {
		texts = append(texts, textsIn(item)...)
	}
	return texts
}
