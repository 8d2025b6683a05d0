package morph

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file finds the values that are hidden because of their name or content, wherever they are in an object.

// withoutIdentity returns an object without what identifies it, which is never hidden for its value.
func withoutIdentity(object any) map[string]any {
	rest := copyWithout(payload.Object(object), "apiVersion", "kind")
	rest["metadata"] = map[string]any{
		"labels":      payload.At(object, "metadata", "labels"),
		"annotations": payload.At(object, "metadata", "annotations"),
	}
	return rest
}

// findValues returns the paths of the values that hold one of the fragments. A key that holds one counts for its map.
func findValues(object any, wanted fragments) []Path {
	if len(wanted) == 0 {
		return nil
	}
	var found []Path
	unspaced := make(fragments, len(wanted))
	for i, fragment := range wanted {
		unspaced[i] = withoutSpaces(fragment)
	}
	holdsValue := func(text string) bool {
		// Base64 may be wrapped, and YAML folds a long value at its spaces.
		return wanted.occurIn(text) || strings.Contains(text, "\n") && unspaced.occurIn(withoutSpaces(text))
	}
	walkTree(withoutIdentity(object), newWalkPath(nil), func(value any, at walkPath) bool {
		var isFound bool
		switch value := value.(type) {
		case string:
			isFound = !IsPlaceholder(value) && holdsValue(value)
		case json.Number:
			isFound = holdsValue(string(value))
		case map[string]any:
			for key, below := range value {
				isFound = isFound || below != nil && !keysAreFixed(Path(at)) && wanted.occurInKey(key)
			}
		}
		if isFound {
			found = append(found, at.copyPath())
		}
		return !isFound
	})
	return found
}

// withoutSpaces also drops the backslashes with which YAML folds a quoted value.
func withoutSpaces(text string) string {
	return strings.Join(strings.Fields(foldMarks.Replace(text)), "")
}

var foldMarks = strings.NewReplacer("\\\n", "", "\\ ", "")

// occurInKey is stricter than occurIn, since a short value is a part of many a field's name.
func (f fragments) occurInKey(key string) bool {
	const unmistakable = 12
	return slices.ContainsFunc(f, func(fragment string) bool {
		return len(fragment) >= unmistakable && strings.Contains(key, fragment)
	})
}

// findCredentials returns the paths of the values that are credentials by their name or form.
func findCredentials(object any) []Path {
	var found []Path
	root := withoutIdentity(object)
	isSecret := kinds.Of(payload.Object(object)) == kinds.Secret
	walkTree(root, newWalkPath(nil), func(value any, at walkPath) bool {
		text, isScalar := payload.Spell(value)
		if !isScalar {
			// Skip a CRD's schema. It is large, and mentions passwords without containing any.
			return len(at) == 0 || at[len(at)-1].key != "openAPIV3Schema"
		}
		isAnnotation := len(at) == 3 && at[0].key == "metadata" && at[1].key == "annotations"
		isCopy := isAnnotation && (copiesEnv(text) || isSecret && CopiesSecretData(text))
		if isCopy || isCredential(nameOf(root, Path(at), text), text) || len(Credentials(text)) > 0 {
			found = append(found, at.copyPath())
		}
		return false
	})
	return found
}

// nameOf returns the name that the scalar at path goes by. That is its key, the name beside a `value`, or the flag before it.
func nameOf(root any, path Path, text string) string {
	last, parent := path[len(path)-1], path[:len(path)-1]
	if len(parent) == 0 {
		return last.key
	}
	parentKey := parent[len(parent)-1].key
	switch {
	case last.index >= 0:
		flag := payload.Text(Step{index: last.index - 1}.valueIn(parent.Get(root)))
		if strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && !strings.HasPrefix(text, "--") {
			return flag
		}
		return strings.TrimSuffix(parentKey, "s")
	case last.key == "value" && classOf(parentKey) == ordinaryName:
		return payload.Text(parent.Get(root), "name")
	case last.key == "value":
		return parentKey
	case last.key == "secret" && len(parent) == 1 && parentKey == "data":
		// In a ConfigMap, a key named "secret" is a program's setting. Elsewhere a field of that name refers to a
		// Secret.
		return path.String()
	case last.key == "secretKey" && selectsKey(payload.Object(parent.Get(root))):
		return ""
	}
	return last.key
}

// selectsKey reports whether the secretKey among some fields names a key of a Secret.
func selectsKey(fields map[string]any) bool {
	return fields["secretName"] != nil || fields["remoteRef"] != nil
}
