package object

import (
	"fmt"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var (
	apiVersionPath   = morph.Path{}.Field("apiVersion")
	kindPath         = morph.Path{}.Field("kind")
	metadataPath     = morph.Path{}.Field("metadata")
	namePath         = metadataPath.Field("name")
	generateNamePath = metadataPath.Field("generateName")
	namespacePath    = metadataPath.Field("namespace")
)

// NamePaths are the fields that say which object is meant. They can be neither hidden nor write-only.
var NamePaths = []morph.Path{apiVersionPath, kindPath, namePath, generateNamePath, namespacePath, metadataPath.Field("uid")}

func isUnknown(value any) bool { return value == payload.Unknown{} }

// CheckName finds what keeps a manifest from naming an object. The subject says in messages which manifest it is.
func CheckName(manifest any, subject, attribute string) error {
	fault := func(path morph.Path, format string, args ...any) error {
		return problem.New("Invalid manifest", "%s "+format, append([]any{subject}, args...)...).At(within(attribute, path))
	}
	written, ok := manifest.(map[string]any)
	if _, isText := manifest.(string); isText {
		return fault(nil, "is text, not an object. Decode YAML or JSON with provider::kubernetes::manifest_decode().")
	}
	if !ok && !isUnknown(manifest) {
		return fault(nil, "must be one object with apiVersion, kind and metadata. For several, use for_each or kubernetes_bundle.")
	}
	if !ok {
		return nil
	}
	if path, complaint := nameFault(written); complaint != "" {
		return fault(path, "%s", complaint)
	}
	return nil
}

func nameFault(manifest map[string]any) (path morph.Path, complaint string) {
	lacks := func(path morph.Path) bool {
		return payload.Text(path.Get(manifest)) == "" && !isUnknown(path.Get(manifest))
	}
	_, kindIsText := manifest["kind"].(string)
	version, _ := manifest["apiVersion"].(string)
	switch {
	case lacks(apiVersionPath):
		return apiVersionPath, `lacks apiVersion. Set it to a string such as "v1" or "apps/v1".`
	case !isUnknown(manifest["apiVersion"]) && !wellFormedVersion(version):
		return apiVersionPath, `has a malformed apiVersion. Write it like "v1" or "apps/v1".`
	case lacks(kindPath), !kindIsText && !isUnknown(manifest["kind"]):
		return kindPath, `lacks kind. Set it to a string such as "ConfigMap".`
	case isUnknown(manifest["metadata"]):
		return nil, ""
	}
	for _, path := range []morph.Path{namePath, generateNamePath, namespacePath} {
		if value := path.Get(manifest); lacks(path) && value != nil && value != "" {
			return path, fmt.Sprintf("has a %s that is not a string. In YAML, quote words such as no, n and on.", path)
		}
		if text := payload.Text(path.Get(manifest)); text == "." || text == ".." || strings.ContainsAny(text, "/%") {
			return path, fmt.Sprintf(`has an invalid %s: it cannot be "." or "..", or contain "/" or "%%".`, path)
		}
	}
	if lacks(namePath) && lacks(generateNamePath) {
		return namePath, "lacks metadata.name. Set it, or metadata.generateName, to a string."
	}
	return nil, ""
}

func wellFormedVersion(apiVersion string) bool {
	parts := strings.Split(apiVersion, "/")
	for _, part := range parts {
		if strings.Trim(part, ".") == "" || strings.ContainsAny(part, " %?#") {
			return false
		}
	}
	return len(parts) <= 2
}

// within returns the attribute path of a field of the manifest that attribute holds.
func within(attribute string, path morph.Path) string {
	if attribute == "" {
		return ""
	}
	return append(morph.Path{}.Field(attribute), path...).String()
}

// Renamed returns the field by which after names another object than prior does, or nil.
// An unknown name or namespace counts; a wholly unknown manifest, metadata or kind does not.
func Renamed(after map[string]any, prior Prior) morph.Path {
	now, old := cluster.RefOf(after), prior.Record.Ref
	changed := func(path morph.Path, was string) bool {
		text := payload.Text(path.Get(after))
		differs := text != "" && text != was
		return differs || isUnknown(path.Get(after))
	}
	switch {
	case now.Kind != "" && now.Kind != old.Kind:
		return kindPath
	case now.APIVersion != "" && now.GroupKind().Group != old.GroupKind().Group:
		return apiVersionPath
	case changed(namePath, old.Name):
		return namePath
	case now.Name == "" && changed(generateNamePath, payload.Text(generateNamePath.Get(prior.Manifest))):
		return generateNamePath
	case old.Namespace != "" && changed(namespacePath, old.Namespace):
		return namespacePath
	}
	return nil
}

// generateName does what the server would. Choosing the name here lets a create be an apply, which is safe to repeat.
func generateName(prefix string) string {
	const longest, suffix = 63, 5
	return prefix[:min(len(prefix), longest-suffix)] + rand.String(suffix)
}

// WithName returns a manifest or body that names exactly that object.
func WithName(body map[string]any, ref cluster.Ref) map[string]any {
	metadata := map[string]any{}
	maps.Copy(metadata, payload.Object(body, "metadata"))
	for key, value := range map[string]string{"name": ref.Name, "namespace": ref.Namespace} {
		metadata[key] = value
		if value == "" {
			delete(metadata, key)
		}
	}
	named := payload.With(body, metadata, "metadata")
	named["apiVersion"], named["kind"] = ref.APIVersion, ref.Kind
	return named
}

func withoutName(body map[string]any) map[string]any {
	bare := morph.Remove(body, []morph.Path{apiVersionPath, kindPath, namePath, namespacePath})
	if morph.IsZero(bare["metadata"]) {
		delete(bare, "metadata")
	}
	return bare
}

// checkSameObject refuses an update whose manifest has turned out to name another object.
func checkSameObject(manifest map[string]any, prior *Prior) error {
	if prior == nil || Renamed(manifest, *prior) == nil {
		return nil
	}
	return problem.New("The manifest names another object", "%s was planned as an update, but its manifest now has another %s. "+
		"Nothing was changed. Plan again, with refreshing on, and the object will be replaced.", prior.Record.Ref, Renamed(manifest, *prior))
}
