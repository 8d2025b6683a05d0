package lifecycle

import (
	"context"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/writeonly"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// operation is one check, apply or refresh of one object.
type operation struct {
	Spec
	client *cluster.Client
	// prior is nil for a new object.
	prior *Prior
	ref   cluster.Ref

	handle cluster.Handle
	schema *openapi.Schema
	// body is what the manifest asks for, and secret the same for the write-only values.
	body, secret map[string]any
	findings     []morph.Finding
	// live is the object as last read, or nil.
	live map[string]any
	// adopting says that live is not ours yet.
	adopting bool
	// editing says that only some fields of somebody else's object are meant.
	editing bool
	// metadataOnly says that no more of a recorded object need be read.
	metadataOnly bool
}

func newOperation(client *cluster.Client, spec Spec, prior *Prior) *operation {
	o := &operation{Spec: spec, client: client, prior: prior, ref: Name(spec.Manifest)}
	if prior != nil {
		o.ref.Name, o.ref.Namespace = prior.Record.Ref.Name, prior.Record.Ref.Namespace
	} else if prefix := textAt(spec.Manifest, generateNamePath); o.ref.Name == "" && prefix != "" {
		o.ref.Name = generateName(prefix)
	}
	o.Computed = nil
	for _, path := range spec.Computed {
		o.Computed = append(o.Computed, morph.InBody(spec.Manifest, path))
	}
	return o
}

func (o *operation) kind() kinds.Kind { return o.ref.GroupKind() }

func (o *operation) knowsKind() bool { return o.ref.APIVersion != "" && o.ref.Kind != "" }

// open resolves the object's address and converts the manifest.
func (o *operation) open(ctx context.Context) (err error) {
	if o.handle, err = o.client.Open(ctx, o.ref); err != nil {
		return err
	}
	o.ref = o.handle.Ref
	return o.convert(o.client.Schema(ctx, o.handle.Resource))
}

func (o *operation) convert(schema *openapi.Schema, err error) error {
	if err != nil {
		return err
	}
	o.schema = schema
	o.body, o.findings = o.bodyOf(o.Manifest)
	if o.WriteOnly != nil {
		secret, findings := o.bodyOf(o.WriteOnly)
		o.secret, o.findings = withoutName(secret), append(o.findings, findings...)
	}
	return nil
}

func (o *operation) bodyOf(manifest map[string]any) (map[string]any, []morph.Finding) {
	return morph.Body(withMark(WithName(manifest, o.ref), ""), o.schema)
}

func withoutName(body map[string]any) map[string]any {
	bare := withMetadata(body, map[string]string{"name": "", "namespace": ""})
	delete(bare, "apiVersion")
	delete(bare, "kind")
	if morph.IsZero(bare["metadata"]) {
		delete(bare, "metadata")
	}
	return bare
}

func (o *operation) isComputed(path morph.Path) bool {
	return slices.ContainsFunc(o.Computed, func(computed morph.Path) bool { return computed.Covers(path) })
}

// announce lets later checks and applies in this run know that what they lack is on its way.
func (o *operation) announce() {
	if o.Owner != "" && o.prior == nil {
		Claim(o.client, o.ref)
	}
	switch o.kind() {
	case kinds.Namespace:
		o.client.Announce(cluster.Subject{Namespace: o.ref.Name})
	case kinds.CRD:
		o.client.Announce(cluster.Subject{Kind: Defines(o.Manifest)})
	}
}

// Defines returns the kind that a CRD's manifest defines.
func Defines(crd map[string]any) kinds.Kind {
	spec := morph.Path{}.Field("spec")
	return kinds.Kind{Group: textAt(crd, spec.Field("group")), Name: textAt(crd, spec.Field("names").Field("kind"))}
}

func (o *operation) kindIsChanging() bool { return o.client.Announced(cluster.Subject{Kind: o.kind()}) }

// relay returns a context whose warnings reach ctx, with the object's name and without its secrets, once done is called.
func (o *operation) relay(ctx context.Context) (inner context.Context, done func()) {
	inner, warnings := problem.Collect(ctx)
	return inner, func() {
		for _, warning := range warnings.List() {
			if !strings.HasPrefix(warning.Detail, o.ref.Kind) {
				warning = problem.New(warning.Summary, "%s: %s", o.ref, o.redact(warning.Detail))
			}
			problem.Warn(ctx, warning)
		}
	}
}

func (o *operation) result(live map[string]any, record Record) *Result {
	record.Ref, record.Plural, record.UID = o.ref, o.handle.Resource.Plural, cluster.Meta(live, "uid")
	return &Result{
		Handle: o.handle, Schema: o.schema, Live: record.Visible(live), Record: record,
		Adopted: o.adopting, operation: o,
	}
}

// isWriteOnly reports whether a live object has a write-only value at or below path.
func (r Record) isWriteOnly(live map[string]any, path morph.Path) bool {
	return r.WriteOnly != nil && !payload.Equal(path.Get(live), path.Get(writeonly.Omit(live, r.WriteOnly)))
}

// Visible returns a live object without what is stored nowhere: the write-only values and the owner's mark.
func (r Record) Visible(live map[string]any) map[string]any {
	if r.WriteOnly != nil {
		live, _ = writeonly.Omit(live, r.WriteOnly).(map[string]any)
	}
	return withMark(live, "")
}
