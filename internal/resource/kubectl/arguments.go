package kubectl

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/scalars"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// ResourceType is the resource type's name.
const ResourceType = "kubectl_manifest"

// defaultNamespace is that of an object which names none, whatever the context says.
const defaultNamespace = "default"

var words = object.Vocabulary{
	Replan:   "A plan that refreshes the object and knows the new value replaces it, unless apply_only is set.",
	Drift:    "To leave a field to others, list it in ignore_fields.",
	Keep:     "apply apply_only = true first, or use a removed block with destroy = false",
	Conflict: "To take them back, set force_conflicts = true. To leave them to that manager, list them in ignore_fields or remove them from yaml_body.",
}

// Arguments are kubectl_manifest's, with their defaults filled in. One that is unknown is zero.
type Arguments struct {
	YAML              string `json:"-"`
	OverrideNamespace string `json:"override_namespace"`
	// IsUnknown says that YAML or OverrideNamespace is not known until apply.
	IsUnknown bool `json:"-"`

	ServerSideApply bool     `json:"server_side_apply"`
	FieldManager    string   `json:"field_manager"`
	ForceConflicts  bool     `json:"force_conflicts"`
	ValidateSchema  bool     `json:"validate_schema"`
	IgnoreFields    []string `json:"ignore_fields"`
	SensitiveFields []string `json:"sensitive_fields"`
	// OptionsAreUnknown says that an option from ServerSideApply to SensitiveFields is not known until apply.
	OptionsAreUnknown bool `json:"-"`

	ForceNew          bool      `json:"force_new"`
	UpgradeAPIVersion bool      `json:"upgrade_api_version"`
	ApplyOnly         bool      `json:"apply_only"`
	WaitForRollout    bool      `json:"wait_for_rollout"`
	WaitFor           []WaitFor `json:"wait_for"`
	WaitForDelete     bool      `json:"wait"`
	DeleteCascade     string    `json:"delete_cascade"`
	AllowDataLoss     []string  `json:"allow_data_loss"`
	ShowDriftValues   string    `json:"show_drift_values"`
	MaskPaths         []string  `json:"mask_paths"`
}

// Provider is what a session keeps of the provider block.
type Provider struct {
	Major Major
	// Retries is apply_retry_count.
	Retries int
}

// patience returns how long the retries of a refused write go on. The peers' pauses grow from 3 to 30 seconds.
func (p Provider) patience() time.Duration {
	const first, longest = 3 * time.Second, 30 * time.Second
	var total time.Duration
	for i, pause := 0, first; i < p.Retries && total < time.Hour; i++ {
		total, pause = total+pause, min(pause*3/2, longest)
	}
	return total
}

// manifest returns the first document, with override_namespace in it. It is nil while that is unknown.
func (a Arguments) manifest() (map[string]any, error) {
	if a.IsUnknown {
		return nil, nil
	}
	read, err := readBody(a.YAML)
	if err != nil || a.OverrideNamespace == "" {
		return read.manifest, err
	}
	return payload.With(read.manifest, a.OverrideNamespace, "metadata", "namespace"), nil
}

// Ref returns the object as the arguments name it, which is the zero value while they are unknown.
func (a Arguments) Ref() (cluster.Ref, error) {
	manifest, err := a.manifest()
	return cluster.RefOf(manifest), err
}

func (a Arguments) manager() string {
	if a.ServerSideApply {
		return a.FieldManager
	}
	return ownership.ClientSideManager
}

func (a Arguments) policy() change.Policy {
	switch {
	case a.ApplyOnly:
		return change.Keep
	case a.DeleteCascade == "Foreground", a.DeleteCascade == "" && a.WaitForDelete:
		return change.Foreground
	}
	return change.Background
}

// spec returns what the arguments ask of the object. The adoption id is the resource's own, or "".
func (p Provider) spec(a Arguments, adoptionID string) (object.Spec, error) {
	spec := object.Spec{
		Manager: a.manager(), Force: new(a.ForceConflicts || !a.ServerSideApply), ClientSide: !a.ServerSideApply, KeepsNulls: true,
		AdoptionID: cmp.Or(adoptionID, object.NewSharedID()), Adoption: object.Join,
		Incomplete: a.OptionsAreUnknown, Patience: p.patience(), Words: words,
	}
	if a.ApplyOnly {
		spec.Adoption = object.Visit
	}
	switch {
	case !a.ValidateSchema:
		spec.UnknownFields = object.DropUnknownFields
	case !a.ServerSideApply:
		// The peers' client-side apply lets the server drop them.
		spec.UnknownFields = object.WarnOfUnknownFields
	}
	manifest, err := a.manifest()
	if manifest == nil || err != nil {
		return spec, err
	}
	// The manifest has just been read.
	read, _ := readBody(a.YAML)
	if a.ServerSideApply {
		manifest = payload.Object(scalars.WithKnownTexts(yamldoc.Document{Value: manifest}))
	}
	spec.Manifest, spec.SourceText = withDefaultNamespace(manifest), read.sourceText
	// A Secret's stringData is sent as data, and a path may name either.
	sent, _ := morph.Body(manifest, nil)
	spec.Computed = slices.Concat(resolve(manifest, a.IgnoreFields), resolve(sent, a.IgnoreFields))
	return spec.WithVisibility(a.visibility(manifest)), nil
}

// withDefaultNamespace leaves alone a kind that is known to have no namespace. The engine ignores one on any other such kind.
func withDefaultNamespace(manifest map[string]any) map[string]any {
	if payload.Meta(manifest, "namespace") != "" || cluster.RefOf(manifest).GroupKind().ClusterScoped() {
		return manifest
	}
	return payload.With(manifest, defaultNamespace, "metadata", "namespace")
}
