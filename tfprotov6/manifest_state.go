package tfprotov6

import (
	"errors"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/manifest"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// This file moves kubernetes_manifest between its attributes and package manifest's types.

// manifestConfig decodes the arguments. The write-only values come from config, since a plan and a state have none.
func manifestConfig(values, config attributes) (manifest.Config, error) {
	spec, specErr := manifestSpec(values, config)
	policy, policyErr := deletionPolicy(values)
	allowed, lossErr := allowedLosses(values)
	return manifest.Config{
		Manifest: values.get("manifest"), WriteOnly: config.get("manifest_wo"), Spec: spec, Policy: policy, AllowDataLoss: allowed,
		Adopt: !morph.IsZero(values.get("adopt")), Waits: waits(values),
		Shapeless: values.get("wait") == unknown || values.get("wait_for") == unknown || !values.known("computed_fields", "sensitive_fields", "visible_fields"),
	}, errors.Join(specErr, policyErr, lossErr)
}

func manifestSpec(values, config attributes) (object.Spec, error) {
	spec, err := specOf(values)
	spec.Manifest, spec.Attribute, spec.WriteOnly = values.object("manifest"), quotable(values), config.object("manifest_wo")
	return spec, err
}

// quotable returns the attribute for problems in a manifest to point into. The CLI quotes the
// lines that they point at, so there is none for a manifest that holds hidden values.
func quotable(values attributes) string {
	// A malformed path has its own error.
	visibility, _ := visibilityIn(values)
	visibility.Visible = nil
	if written := values.object("manifest"); written == nil || visibility.Mask(written).Pick(written) != nil {
		return ""
	}
	return "manifest"
}

func manifestChanges(before, after attributes) manifest.Changes {
	changesHiding := !before.same(after, hidingArguments...)
	return manifest.Changes{
		Request:    changesHiding || !before.same(after, "manifest", "computed_fields", "field_manager", "wait", "wait_for"),
		Revision:   !before.same(after, "manifest_wo_revision"),
		Hiding:     changesHiding,
		AddsValues: addsSensitiveValues(before, after),
		Cluster:    !sameTarget(before, after),
	}
}

// openManifest takes a state without our private data to have that shape; see conceal.
func openManifest(stored instance, shape morph.Shape) (manifest.State, error) {
	config, configErr := manifestConfig(stored.values, nil)
	private, found, privateErr := decodePrivate[manifest.Private](stored.private)
	state := manifest.State{
		Config: config, Private: private, Object: stored.values.get("object"), Hidden: stored.values.get("sensitive_object"),
		Pending: stored.values.text("pending"), AdoptionID: stored.values.text("owner_id"),
	}
	if !found {
		state = state.Recovered()
		state.Shape = shape
	}
	return state, errors.Join(configErr, privateErr)
}

// closeManifest returns the instance that has the state's results beside the arguments in values.
func closeManifest(values attributes, state manifest.State) (instance, error) {
	values = values.with(viewAttributes(morph.View{Object: state.Object, Hidden: state.Hidden})).
		with(map[string]any{"pending": orNull(state.Pending), "owner_id": orNull(state.AdoptionID)})
	return sealManifest(values.edit("manifest", state.Manifest), state.Private)
}

func sealManifest(values attributes, private manifest.Private) (instance, error) {
	sealedState, err := sealed(values, private)
	sealedState.identity = identifyObject(manifestIdentity, private.Record.Ref)
	return sealedState, err
}

func viewIn(values attributes) morph.View {
	return morph.View{Object: values.get("object"), Hidden: values.get("sensitive_object")}
}

func viewAttributes(view morph.View) map[string]any {
	return map[string]any{"object": view.Object, "sensitive_object": view.Hidden}
}
