package tfprotov6

import (
	"context"
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/kubectl"
)

// This file moves kubectl_manifest between its attributes and package kubectl's types, and brings in the states of others.

// openKubectl decodes a state. It is the zero value before a create.
func openKubectl(stored instance) (kubectl.State, error) {
	if stored.values == nil {
		return kubectl.State{}, nil
	}
	values := stored.values
	a, argumentsErr := kubectlArgumentsIn(values)
	private, found, privateErr := decodePrivate[kubectl.Private](stored.private)
	state := kubectl.State{Arguments: a, Private: private, Results: kubectl.Results{
		ID: values.text("id"), UID: values.text("uid"), LiveUID: values.text("live_uid"),
		Fingerprint: values.text("yaml_incluster"), LiveFingerprint: values.text("live_manifest_incluster"),
		Shown: values.text("yaml_body_parsed"), Drift: values.text("drift"), Pending: values.text("pending"),
	}}
	if !found {
		state = state.Recovered()
	}
	return state, errors.Join(argumentsErr, privateErr)
}

// closeKubectl returns the instance that has the state's results from the cluster beside the other values.
func closeKubectl(values attributes, state kubectl.State) (instance, error) {
	return sealed(values.with(map[string]any{
		"id": state.ID, "uid": state.UID, "live_uid": state.LiveUID,
		"yaml_incluster": state.Fingerprint, "live_manifest_incluster": state.LiveFingerprint,
		"drift": state.Drift, "pending": orNull(state.Pending),
	}), state.Private)
}

// decodeVersion gives a state the defaults of the arguments that its provider lacked.
func (r kubectlResource) decodeVersion(stored *proto.RawState, _ int64) (attributes, error) {
	values, err := decodeStored(stored, r.declared)
	if err != nil || values == nil {
		return nil, err
	}
	return withDefaults(withKubectlDefaults(values), map[string]any{"drift": ""}), nil
}

// conceal masks what a peer has shown, and what sensitive_fields has begun to hide.
func (kubectlResource) conceal(values attributes, _ stateOrigin) attributes {
	// The refresh reports a state that cannot be read.
	state, _ := openKubectl(instance{values: values})
	shown, err := state.Show(state.Arguments)
	if err != nil {
		return values
	}
	return values.with(map[string]any{"yaml_body_parsed": shown})
}

func (kubectlResource) identitySchema() *proto.ResourceIdentitySchema { return nil }

func (r kubectlResource) imported(ctx context.Context, request *proto.ImportResourceStateRequest) (instance, error) {
	ref, idErr := kubectl.ParseID(request.ID)
	c, connectErr := r.session().Provider()
	values := attributes{}.with(kubectlDefaults)
	a, argumentsErr := kubectlArgumentsIn(values)
	if err := errors.Join(idErr, connectErr, argumentsErr); err != nil {
		return instance{}, err
	}
	ref, live, err := findImported(ctx, c, ref)
	if err != nil {
		return instance{}, err
	}
	state, err := kubectl.Import(ctx, c, a, ref, live)
	if err != nil {
		return instance{}, err
	}
	values, textErr := withTextResults(nil, values.with(map[string]any{"yaml_body": state.YAML}), kubectl.State{}, state.Arguments)
	result, closeErr := closeKubectl(values, state)
	return result, errors.Join(textErr, closeErr)
}

// generated has only yaml_body, which the CLI writes as null since it is sensitive.
func (kubectlResource) generated(state attributes) attributes {
	return attributes{}.keep(state, "yaml_body")
}

func (r kubectlResource) moved(request *proto.MoveResourceStateRequest) (instance, error) {
	if request.SourceTypeName != request.TargetTypeName {
		return instance{}, problem.New("This move is not supported", "Only a kubectl_manifest can be moved to a kubectl_manifest. "+
			"Drop the other resource with a removed block that has destroy = false, and this one takes the object over.")
	}
	values, err := r.decodeVersion(request.SourceState, request.SourceSchemaVersion)
	if err != nil {
		return instance{}, err
	}
	return instance{values: r.conceal(values, otherProvider), private: request.SourcePrivate}, nil
}
