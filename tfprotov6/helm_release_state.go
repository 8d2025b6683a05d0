package tfprotov6

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/helmrelease"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// open decodes a state. It is the zero value before a create.
func (r releaseResource) open(stored instance) (helmrelease.State, error) {
	if stored.values == nil {
		return helmrelease.State{}, nil
	}
	a, argumentsErr := r.major.argumentsIn(stored.values)
	private, _, privateErr := decodePrivate[helmrelease.Private](stored.private)
	results := helmrelease.Results{Status: helmrelease.Status(stored.values.text("status")), Pending: stored.values.text("pending")}
	err := errors.Join(argumentsErr, privateErr, stored.values.bind("objects", &results.Objects), stored.values.bindBlock("metadata", &results.Metadata))
	return helmrelease.State{Arguments: a, Results: results, Private: private}, err
}

func (r releaseResource) seal(values attributes, private helmrelease.Private) (instance, error) {
	state, err := sealed(values, private)
	state.identity = &identified{r.identitySchema(), map[string]string{"release_name": values.text("name"), "namespace": values.text("namespace")}}
	return state, err
}

// resultsOf returns a state's computed attributes.
func (r releaseResource) resultsOf(state *helmrelease.State) map[string]any {
	// The struct has only strings and integers.
	text, _ := json.Marshal(state.Results.Metadata)
	metadata, _ := payload.Parse(text)
	objects := textTree(state.Results.Objects)
	results := r.experimentalResults(objects)
	results["id"], results["status"], results["pending"] = state.Name, string(state.Results.Status), orNull(state.Results.Pending)
	results["metadata"], results["objects"], results["version"] = r.major.asMetadata(metadata), objects, state.Results.Metadata.Version
	return results
}

func (m helmMajor) asMetadata(object any) any {
	if m == helm2 {
		return []any{object}
	}
	return object
}

// experimentalResults returns `manifest` and `resources`, which have the objects under hashicorp/helm's keys.
func (r releaseResource) experimentalResults(objects any) map[string]any {
	switch {
	case !r.settings().showsManifest || objects == nil:
		return map[string]any{"manifest": nil, "resources": nil}
	case !payload.Known(objects):
		return map[string]any{"manifest": unknown, "resources": unknown}
	}
	manifest, resources := map[string]any{}, map[string]any{}
	for _, text := range payload.Object(objects) {
		tree, _ := payload.Parse([]byte(payload.Text(text)))
		object := payload.Object(tree)
		apiVersion, namespace, name := payload.Text(object, "apiVersion"), payload.Meta(object, "namespace"), payload.Meta(object, "name")
		kind, version := strings.ToLower(payload.Text(object, "kind")), apiVersion
		if group, rest, hasGroup := strings.Cut(apiVersion, "/"); hasGroup {
			kind, version = kind+"."+group, rest
		}
		manifest[strings.TrimPrefix(namespace+"/"+kind+"/"+apiVersion+"/"+name, "/")] = object
		resources[kind+"/"+version+"/"+namespace+"/"+name] = text
	}
	return map[string]any{"manifest": bundle.Text(manifest), "resources": resources}
}

// decodeVersion reads any state of hashicorp/helm up to our own major version. Schema versions 0 and 1 are those of version 2.
func (r releaseResource) decodeVersion(stored *proto.RawState, version int64) (attributes, error) {
	schema, isFromVersion2 := r.declared, r.major == helm3 && version < 2
	if isFromVersion2 {
		schema = helm2.releaseSchema()
	}
	values, err := decodeStored(stored, schema)
	if err != nil || values == nil {
		return nil, err
	}
	if isFromVersion2 {
		values = fromVersion2(values)
	}
	if filter := values.object("postrender"); filter != nil && filter["binary_path"] == "" {
		// hashicorp/helm 3 writes this for a state of version 2 that had none.
		values = values.with(map[string]any{"postrender": nil})
	}
	return withDefaults(values, helmDefaults()), nil
}

// fromVersion2 gives the values of version 2 the types and the nulls of version 3.
func fromVersion2(old attributes) attributes {
	trees := old.trees()
	trees["metadata"], trees["postrender"] = oneObject(trees["metadata"]), oneObject(trees["postrender"])
	defaults := helmDefaults()
	for name, tree := range trees {
		if defaults[name] == nil && morph.IsZero(tree) {
			trees[name] = nil
		}
	}
	for i, setting := range payload.List(trees["set_sensitive"]) {
		if payload.Text(setting, "type") == "" {
			payload.List(trees["set_sensitive"])[i] = payload.With(payload.Object(setting), nil, "type")
		}
	}
	if filter := payload.Object(trees["postrender"]); filter != nil && morph.IsZero(filter["args"]) {
		trees["postrender"] = payload.With(filter, nil, "args")
	}
	return attributes{}.with(trees)
}

// conceal takes out of the texts what sensitive_values has begun to hide. Terraform prints nothing of a state's upgrade.
func (r releaseResource) conceal(values attributes, _ stateOrigin) attributes {
	// The refresh reports a state that cannot be read.
	a, _ := r.major.argumentsIn(values)
	listed := helmrelease.ListedSecrets(r.library, a)
	if texts := values.object("objects"); texts != nil && len(listed) > 0 {
		values = values.edit("objects", bundle.Hiding{Visibility: morph.Visibility{Values: listed}}.Conceal(texts))
	}
	return values
}

var releaseIdentity = &proto.ResourceIdentitySchema{IdentityAttributes: []*proto.ResourceIdentitySchemaAttribute{
	{Name: "release_name", Type: tftypes.String, RequiredForImport: true, Description: "The release's name."},
	{Name: "namespace", Type: tftypes.String, OptionalForImport: true, Description: "The release's namespace."},
}}

func (r releaseResource) identitySchema() *proto.ResourceIdentitySchema {
	if r.major == helm2 {
		return nil
	}
	return releaseIdentity
}

func (r releaseResource) imported(ctx context.Context, request *proto.ImportResourceStateRequest) (instance, error) {
	var given struct {
		Name      string `json:"release_name"`
		Namespace string `json:"namespace"`
	}
	if request.Identity != nil {
		if err := bindIdentity(request.Identity, releaseIdentity, &given); err != nil {
			return instance{}, err
		}
	} else {
		given.Namespace, given.Name, _ = strings.Cut(request.ID, "/")
	}
	values := attributes{}.with(helmDefaults()).with(map[string]any{"name": given.Name})
	if given.Namespace != "" {
		values = values.with(map[string]any{"namespace": given.Namespace})
	}
	a, err := r.major.argumentsIn(values)
	if err != nil || a.Validate() != nil {
		return instance{}, problem.New("Invalid import id", "The id %q names no release. Write it as namespace/name, such as \"shop/store\".", request.ID)
	}
	c, err := r.session().Provider()
	if err != nil {
		return instance{}, err
	}
	state, err := r.settings().Import(ctx, c, a)
	if err != nil {
		return instance{}, err
	}
	return r.seal(values.with(r.resultsOf(state)).with(map[string]any{"chart": state.Chart}), state.Private)
}

// generated has no values, since the record does not tell which of them are secrets. An upgrade without any keeps the release's own.
func (releaseResource) generated(state attributes) attributes {
	return attributes{}.keep(state, "name", "namespace", "chart", "version")
}

func (r releaseResource) moved(request *proto.MoveResourceStateRequest) (instance, error) {
	if request.SourceTypeName != request.TargetTypeName {
		return instance{}, problem.New("This move is not supported", "Only a helm_release can be moved to a helm_release. To take over other objects, set take_ownership = true.")
	}
	values, err := r.decodeVersion(request.SourceState, request.SourceSchemaVersion)
	if err != nil {
		return instance{}, err
	}
	private, _, err := decodePrivate[helmrelease.Private](request.SourcePrivate)
	if err != nil {
		return instance{}, err
	}
	return r.seal(values, private)
}
