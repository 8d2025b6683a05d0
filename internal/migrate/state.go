package migrate

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Source is the object behind another resource type's state.
type Source struct {
	Ref cluster.Ref
	// Manifest is what was applied, if the state tells.
	Manifest map[string]any
	// Manager is the field manager that was chosen for it, if any.
	Manager string
	// Padded says that it was a typed workload.
	Padded bool
	// IsKept says that a destroy was to leave it in the cluster.
	IsKept bool
}

// FromState reads the stored attributes of kubectl_manifest, or of a typed resource that stands for one object.
func FromState(typeName string, attributes []byte) (Source, error) {
	var (
		source Source
		err    error
	)
	if kind, typed := typedKind(typeName); typed {
		source, err = fromTyped(kind, attributes)
	} else if typeName == "kubectl_manifest" {
		source, err = fromKubectl(attributes)
	} else {
		return source, problem.New("This move is not supported", "%s does not stand for one whole Kubernetes object, so it cannot become "+
			"a kubernetes_manifest. Drop it with a removed block, and import the object instead.", typeName)
	}
	if err != nil || source.Ref.Name == "" || source.Ref.Kind == "" || source.Ref.APIVersion == "" {
		return source, problem.New("The state cannot be moved", "The state of this %s does not say which object it is. "+
			"Drop it with a removed block, and import the object instead.", typeName)
	}
	return source, nil
}

func fromTyped(kind string, attributes []byte) (Source, error) {
	var state struct {
		ID       string `json:"id"`
		Metadata []struct{ Name, Namespace string }
	}
	err := json.Unmarshal(attributes, &state)
	var ref cluster.Ref
	ref.APIVersion, ref.Kind, _ = strings.Cut(kind, " ")
	ref.Name = state.ID
	if namespace, name, found := strings.Cut(state.ID, "/"); found {
		ref.Namespace, ref.Name = namespace, name
	}
	if len(state.Metadata) > 0 {
		ref.Namespace = cmp.Or(state.Metadata[0].Namespace, ref.Namespace)
		ref.Name = cmp.Or(state.Metadata[0].Name, ref.Name)
	}
	return Source{Ref: ref, Padded: ref.GroupKind().MakesPods()}, err
}

func fromKubectl(attributes []byte) (Source, error) {
	var state struct {
		APIVersion        string   `json:"api_version"`
		Kind              string   `json:"kind"`
		Name              string   `json:"name"`
		Namespace         string   `json:"namespace"`
		OverrideNamespace string   `json:"override_namespace"`
		FieldManager      string   `json:"field_manager"`
		YAML              string   `json:"yaml_body"`
		ApplyOnly         bool     `json:"apply_only"`
		SensitiveFields   []string `json:"sensitive_fields"`
	}
	if err := json.Unmarshal(attributes, &state); err != nil {
		return Source{}, err
	}
	// Default the namespace to "default", as the kubectl provider does whatever the kubeconfig's context says.
	source := Source{Manager: state.FieldManager, IsKept: state.ApplyOnly, Ref: cluster.Ref{
		APIVersion: state.APIVersion, Kind: state.Kind, Name: state.Name,
		Namespace: cmp.Or(state.OverrideNamespace, state.Namespace, "default"),
	}}
	// Keep the manifest unless it is a Secret's. yaml_body was sensitive, and the manifest argument is not.
	if documents, err := yamldoc.Read(state.YAML); err == nil && len(documents) == 1 && source.Ref.GroupKind() != kinds.Secret {
		manifest, _ := documents[0].Value.(map[string]any)
		source.Manifest = withPlaceholders(manifest, state.SensitiveFields)
	}
	return source, nil
}

// withPlaceholders hides the fields that kubectl_manifest's dotted paths name.
func withPlaceholders(manifest map[string]any, dotted []string) map[string]any {
	if manifest == nil || len(dotted) == 0 {
		return manifest
	}
	paths := make([]morph.Path, len(dotted))
	for i, text := range dotted {
		for key := range strings.SplitSeq(text, ".") {
			paths[i] = paths[i].Field(key)
		}
	}
	hidden, _ := morph.NewMask(manifest, paths).Replace(manifest, nil, func(morph.Path, any) any { return morph.Placeholder }).(map[string]any)
	return hidden
}
