package lifecycle

import (
	"fmt"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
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

// Name returns what a manifest calls its object, as far as that is known.
func Name(manifest map[string]any) cluster.Ref {
	return cluster.Ref{
		APIVersion: textAt(manifest, apiVersionPath), Kind: textAt(manifest, kindPath),
		Namespace: textAt(manifest, namespacePath), Name: textAt(manifest, namePath),
	}
}

// textAt also reads a number, since YAML makes one of a name like 2024.
func textAt(manifest map[string]any, path morph.Path) string {
	switch value := path.Get(manifest).(type) {
	case string:
		return value
	case fmt.Stringer:
		return value.String()
	}
	return ""
}

func isUnknown(value any) bool { return value == payload.Unknown{} }

// CheckName finds what keeps a manifest from naming an object. The subject says in messages which manifest it is.
func CheckName(manifest any, subject, attribute string) error {
	fault := func(path morph.Path, format string, args ...any) error {
		return problem.New("Invalid manifest", "%s "+format, append([]any{subject}, args...)...).At(within(attribute, path))
	}
	written, ok := manifest.(map[string]any)
	if _, isText := manifest.(string); isText {
		return fault(nil, "is text, not an object. Decode YAML or JSON with yamldecode() or provider::kubernetes::manifest_decode().")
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
	lacks := func(path morph.Path) bool { return textAt(manifest, path) == "" && !isUnknown(path.Get(manifest)) }
	_, kindIsText := manifest["kind"].(string)
	version, versionIsText := manifest["apiVersion"].(string)
	switch {
	case lacks(apiVersionPath):
		return apiVersionPath, `lacks apiVersion. Set it to a string such as "v1" or "apps/v1".`
	case !isUnknown(manifest["apiVersion"]) && (!versionIsText || !wellFormedVersion(version)):
		return apiVersionPath, `has a malformed apiVersion. Write it like "v1" or "apps/v1".`
	case lacks(kindPath) || !kindIsText && !isUnknown(manifest["kind"]):
		return kindPath, `lacks kind. Set it to a string such as "ConfigMap".`
	case isUnknown(manifest["metadata"]):
		return nil, ""
	}
	for _, path := range []morph.Path{namePath, generateNamePath, namespacePath} {
		if value := path.Get(manifest); lacks(path) && value != nil && value != "" {
			return path, fmt.Sprintf("has a %s that is not a string. In YAML, quote words such as no, n and on.", path)
		}
		if text := textAt(manifest, path); text == "." || text == ".." || strings.ContainsAny(text, "/%") {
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
	now, old := Name(after), prior.Record.Ref
	changed := func(path morph.Path, was string) bool {
		text := textAt(after, path)
		return isUnknown(path.Get(after)) || text != "" && text != was
	}
	switch {
	case now.Kind != "" && now.Kind != old.Kind:
		return kindPath
	case now.APIVersion != "" && now.GroupKind().Group != old.GroupKind().Group:
		return apiVersionPath
	case changed(namePath, old.Name):
		return namePath
	case now.Name == "" && changed(generateNamePath, textAt(prior.Manifest, generateNamePath)):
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

// withMetadata returns body with those metadata fields set, or removed where the value is "".
func withMetadata(body map[string]any, fields map[string]string) map[string]any {
	old, _ := body["metadata"].(map[string]any)
	metadata := make(map[string]any, len(old)+len(fields))
	maps.Copy(metadata, old)
	for key, value := range fields {
		if metadata[key] = value; value == "" {
			delete(metadata, key)
		}
	}
	named := make(map[string]any, len(body))
	maps.Copy(named, body)
	named["metadata"] = metadata
	return named
}

// WithName returns a manifest or body that names exactly that object.
func WithName(body map[string]any, ref cluster.Ref) map[string]any {
	named := withMetadata(body, map[string]string{"name": ref.Name, "namespace": ref.Namespace})
	named["apiVersion"], named["kind"] = ref.APIVersion, ref.Kind
	return named
}
