package kubectl

import (
	"fmt"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// yaml_body is sensitive, so a plan shows yaml_body_parsed in its place. That has the peers' masks, and then ours.

// maskedValue is what the peers show for a value of sensitive_fields.
const maskedValue = "(sensitive value)"

// maskedAsByPeers returns the manifest with sensitive_fields masked or, if there are none, a Secret's values.
func (a Arguments) maskedAsByPeers(manifest map[string]any) map[string]any {
	dotted := a.SensitiveFields
	if len(dotted) == 0 && cluster.RefOf(manifest).GroupKind() == kinds.Secret {
		dotted = []string{"data", "stringData"}
	}
	for _, path := range dotted {
		keys := strings.Split(path, ".")
		if _, isPresent := payload.Object(manifest, keys[:len(keys)-1]...)[keys[len(keys)-1]]; isPresent {
			manifest = payload.With(manifest, maskedValue, keys...)
		}
	}
	return manifest
}

// visibility returns what the arguments hide of a manifest, beyond what is hidden by default.
func (a Arguments) visibility(manifest map[string]any) morph.Visibility {
	return morph.Visibility{Sensitive: resolve(manifest, a.SensitiveFields)}
}

// Show returns yaml_body_parsed for arguments that follow the state's. The state may be the zero value.
// A value that only we hide shows as a count of its changes, so that a plan tells which one changes, and no resource sends it.
func (s State) Show(a Arguments) (string, error) {
	manifest, err := a.manifest()
	if err != nil {
		return "", err
	}
	// A state that cannot be read has no counts to go on from.
	before, _ := s.manifest()
	shownBefore, _ := readFirst(s.Shown)

	masked := a.maskedAsByPeers(manifest)
	return write(a.visibility(manifest).Mask(masked).Replace(masked, nil, func(path morph.Path, value any) any {
		if value == maskedValue || value == nil {
			return value
		}
		count := countIn(path.Get(shownBefore))
		if old := path.Get(before); old != nil && !payload.Equal(old, path.Get(manifest)) {
			count++
		}
		return morph.CountedValue(count)
	})), nil
}

// countIn returns the count that a placeholder has, and 1 for any other value.
func countIn(shown any) int {
	count := 1
	// Anything but a placeholder leaves the count as it is.
	_, _ = fmt.Sscanf(payload.Text(shown), "(sensitive value %d)", &count)
	return count
}

// Exposed returns the paths at which the stored yaml_body_parsed shows a value that the arguments hide.
func (s State) Exposed(a Arguments) []string {
	shown, _ := readFirst(s.Shown)
	var paths []string
	for _, path := range resolve(shown, a.SensitiveFields) {
		if showsValue(path.Get(shown)) {
			paths = append(paths, dottedOf(path))
		}
	}
	return paths
}

func showsValue(tree any) bool {
	texts := map[string]string{}
	flatten(texts, "", tree)
	for path, text := range texts {
		if !strings.HasSuffix(path, "#") && text != maskedValue && !morph.IsPlaceholder(text) {
			return true
		}
	}
	return false
}
