package kubectl

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// The peers find drift by a fingerprint of the configured fields' live values. The engine has no need of one.
// It is kept current so that a peer takes the state back with an empty plan, and it tells what had drifted before a switch.

// unprinted are the dotted paths that a fingerprint leaves out, with all that is below them.
var unprinted = []string{
	"status", "metadata.finalizers", "metadata.ownerReferences", "metadata.managedFields", "metadata.creationTimestamp", "metadata.generation",
	"metadata.resourceVersion", "metadata.uid", "metadata.annotations." + morph.LastApplied,
}

// fingerprint returns the value of yaml_incluster.
func (m Major) fingerprint(manifest, live map[string]any, ignored []string) string {
	isSecret := cluster.RefOf(manifest).GroupKind() == kinds.Secret
	if isSecret && m != Gavinbunney {
		data := map[string]any{}
		maps.Copy(data, payload.Object(manifest, "data"))
		maps.Copy(data, payload.Object(manifest, "stringData"))
		manifest = payload.With(payload.Without(manifest, "stringData"), data, "data")
		if len(data) == 0 {
			delete(manifest, "data")
		}
	}
	if namespace := payload.Meta(live, "namespace"); namespace != "" {
		// The peers count a namespace that they have filled in as configured.
		manifest = payload.With(manifest, namespace, "metadata", "namespace")
	}
	configured, values := map[string]string{}, map[string]string{}
	flatten(configured, "", manifest)
	flatten(values, "", live)

	leftOut := slices.Concat(unprinted, ignored)
	var pairs []string
	for _, path := range slices.Sorted(maps.Keys(configured)) {
		value, isLive := values[path]
		covers := func(prefix string) bool { return path == prefix || strings.HasPrefix(path, prefix+".") }
		switch {
		case !isLive, value == null, slices.ContainsFunc(leftOut, covers):
		case m == Gavinbunney:
			pairs = append(pairs, path+"="+strings.TrimSpace(value))
		default:
			pairs = append(pairs, path+"="+Digest(strings.TrimSpace(value)))
		}
	}
	if m == Gavinbunney {
		return Digest(strings.Join(pairs, ","))
	}
	return strings.Join(pairs, "\n")
}

// digestsIn returns a fingerprint's digests by path. It is empty for gavinbunney/kubectl's, which is a single digest.
func digestsIn(fingerprint string) map[string]string {
	digests := map[string]string{}
	for line := range strings.SplitSeq(fingerprint, "\n") {
		if end := strings.LastIndex(line, "="); end > 0 {
			digests[line[:end]] = line[end+1:]
		}
	}
	return digests
}

// sinceFingerprint compares a live object with the fingerprint that a peer stored for it. IsEdited says that a value in the fingerprint
// has changed. HasDroppedField says that the object still has a field that the manifest lacks, because the peer stores a text that it fails to apply.
func sinceFingerprint(stored string, manifest, live map[string]any) (isEdited, hasDroppedField bool) {
	configured := digestsIn(Alekc2.fingerprint(manifest, live, nil))
	existing := digestsIn(Alekc2.fingerprint(live, live, nil))
	for path, digest := range digestsIn(stored) {
		isEdited = isEdited || existing[path] != digest
		hasDroppedField = hasDroppedField || existing[path] != "" && configured[path] == ""
	}
	return isEdited, hasDroppedField
}

// null is what flatten has for a null. A configured one counts if the server has filled in a value.
const null = "\x00null"

// flatten adds each scalar of a tree as text under its dotted path, and each list's length. Prefix is "" or ends in a dot.
func flatten(into map[string]string, prefix string, tree any) {
	switch tree := tree.(type) {
	case nil:
		into[strings.TrimSuffix(prefix, ".")] = null
	case map[string]any:
		for key, value := range tree {
			flatten(into, prefix+key+".", value)
		}
	case []any:
		into[prefix+"#"] = strconv.Itoa(len(tree))
		for i, item := range tree {
			if item == nil {
				// The server stores "" for it in a list of strings.
				item = ""
			}
			flatten(into, prefix+strconv.Itoa(i)+".", item)
		}
	default:
		into[strings.TrimSuffix(prefix, ".")] = spell(tree)
	}
}

// spell returns a scalar as Go prints the value that client-go decodes it to.
func spell(scalar any) string {
	number, isNumber := scalar.(json.Number)
	if _, err := number.Int64(); isNumber && err != nil {
		// A number that is too large becomes infinite.
		fraction, _ := number.Float64()
		return fmt.Sprint(fraction)
	}
	return fmt.Sprint(scalar)
}
