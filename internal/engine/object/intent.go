package object

import (
	"cmp"
	"context"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// intent is what the user wants of one object. It knows nothing of the live object, and is passed by value.
type intent struct {
	Spec
	// prior is nil for a new object.
	prior *Prior
	ref   cluster.Ref

	// The rest is set by converted.
	schema *openapi.Schema
	// body is what the manifest asks for, and secret the same for the write-only values.
	body, secret map[string]any
	findings     []morph.Finding
	// unknownFields are the fields that were left out of the body, since the kind lacks them.
	unknownFields []morph.Path
}

// newIntent names the object. A generated name is chosen here, once, so that every attempt means the same object.
func newIntent(spec Spec, prior *Prior) intent {
	in := intent{Spec: spec, prior: prior, ref: cluster.RefOf(spec.Manifest)}
	if prior != nil {
		in.ref.Name, in.ref.Namespace = prior.Record.Ref.Name, prior.Record.Ref.Namespace
	} else if prefix := payload.Meta(spec.Manifest, "generateName"); in.ref.Name == "" && prefix != "" {
		in.ref.Name = generateName(prefix)
	}
	in.Computed = nil
	for _, path := range spec.Computed {
		in.Computed = append(in.Computed, morph.InBody(spec.Manifest, path))
	}
	return in
}

// recordedIntent is for reading or deleting a recorded object.
func recordedIntent(spec Spec, record Record) intent {
	if spec.Manifest == nil {
		spec.Manifest = WithName(nil, record.Ref)
	}
	prior := Prior{Manifest: spec.Manifest, Record: record}
	spec.Manifest = prior.Applied()
	in := newIntent(spec, &prior)
	in.ref = record.Ref
	return in
}

func (in intent) kind() kinds.Kind { return in.ref.GroupKind() }

func (in intent) knowsKind() bool { return in.ref.APIVersion != "" && in.ref.Kind != "" }

// IsKnown reports whether the plan knows every value of the object.
func (s Spec) IsKnown() bool {
	return !s.Incomplete && payload.Known(s.Manifest) && payload.Known(s.WriteOnly)
}

func (in intent) mask() morph.Mask { return in.Visibility().AsIn(in.Manifest).Mask(in.Manifest) }

// withSchema returns the intent for the object at ref, with its manifest converted by the schema.
func (in intent) withSchema(ref cluster.Ref, schema *openapi.Schema) intent {
	in.ref, in.schema, in.secret = ref, schema, nil
	in.body, in.findings = morph.Body(in.asWritten(in.Manifest, in.SourceText), schema)
	in.body = withoutClustersOwn(in.body)
	if in.WriteOnly != nil {
		secret, findings := morph.Body(in.withOwnName(in.WriteOnly), schema)
		in.secret, in.findings = withoutName(secret), append(in.findings, findings...)
	}
	return in.withoutUnknownFields()
}

// asWritten returns a manifest with what only its YAML and the schema together can tell.
func (in intent) asWritten(manifest, sourceText map[string]any) map[string]any {
	manifest = morph.AsWritten(manifest, sourceText, in.schema)
	if in.ClientSide {
		manifest = payload.Object(withoutNullFields(manifest))
	}
	if in.KeepsNulls && in.kind() != kinds.CRD {
		manifest = morph.KeepingNulls(manifest, in.schema)
	}
	return in.withOwnName(manifest)
}

func (in intent) withOwnName(manifest map[string]any) map[string]any {
	return withoutMarks(WithName(manifest, in.ref))
}

// bodyOf converts a manifest of the prior state.
func (in intent) bodyOf(manifest map[string]any) map[string]any {
	in.body, in.findings = morph.Body(in.asWritten(manifest, in.prior.SourceText), in.schema)
	return withoutClustersOwn(in.withoutUnknownFields().body)
}

// withoutClustersOwn drops what a manifest has only by accident, and what would fight the cluster
// once that has filled it in: a blank that stands for "assign one", and a controller's bookkeeping.
func withoutClustersOwn(body map[string]any) map[string]any {
	kind := kinds.Of(body)
	for _, key := range kind.Bookkeeping() {
		body = withoutAnnotation(body, key)
	}
	return morph.Remove(body, slices.DeleteFunc(pathsIn(body, kind.Assigned()), func(path morph.Path) bool { return !morph.IsZero(path.Get(body)) }))
}

// pathsIn returns the paths at which object has a value for a pattern from package kinds.
func pathsIn(object map[string]any, patterns []string) []morph.Path {
	var paths []morph.Path
	for _, pattern := range patterns {
		paths = append(paths, morph.KnownPath(pattern).Expand(object)...)
	}
	return paths
}

// redactor returns a redactor that knows the hidden values of the configuration and the state.
func (in intent) redactor() *apierror.Redactor {
	var prior Prior
	if in.prior != nil {
		prior = *in.prior
	}
	redactor := apierror.NewRedactor(in.mask(), in.WriteOnly, prior.Record.WriteOnly)
	redactor.Note(in.Manifest, prior.Manifest, prior.Record.Applied)
	return redactor
}

// Prefetch begins to fetch what a check or an apply of the object needs. A custom kind may be yet to come, and so must wait.
func Prefetch(ctx context.Context, c Cluster, ref cluster.Ref) {
	if ref.APIVersion != "" && ref.GroupKind().BuiltIn() {
		c.PrefetchResources(ctx, ref.APIVersion)
		c.PrefetchSchemas(ctx, ref.APIVersion)
	}
}

// open resolves the object's address and converts the manifest. With an error the results still serve to word it.
func open(ctx context.Context, c Cluster, in intent) (remote, intent, error) {
	if in.Method == ServerSideApply {
		Prefetch(ctx, c, in.ref)
	}
	handle, err := c.Open(ctx, in.ref)
	r := remote{handle, in.redactor()}
	if err != nil {
		return r, in, err
	}
	if in.Method == CreateOrPatch {
		in.ref, in.body = handle.Ref, WithName(in.Manifest, handle.Ref)
		return r, in, nil
	}
	schema, err := c.Schema(ctx, handle.Resource)
	in = in.withSchema(handle.Ref, schema)
	return r, in, cmp.Or(err, in.checkPlaceholders())
}

// fillIn returns tree with each hole replaced by what source has at the same path. A key for which that has nothing either is dropped.
func fillIn(tree, hole, source any) any {
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for key, value := range tree {
			value = fillIn(value, hole, payload.At(source, key))
			if value != nil {
				fields[key] = value
			}
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = fillIn(item, hole, morph.Path{}.Item(i).Get(source))
		}
		return items
	}
	if tree != hole {
		return tree
	}
	return source
}

// withPlaceholdersFrom is for a new object, to which a hidden value that has drifted under ignore_changes cannot be left.
func (in intent) withPlaceholdersFrom(source map[string]any) intent {
	in.body = payload.Object(fillIn(in.body, morph.Placeholder, source))
	return in
}
