package typed

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
)

// dataSourceOptions says how a kind's data source differs from a read-only copy of its resource.
type dataSourceOptions struct {
	// settable names the fields that hashicorp/kubernetes lets a configuration write, mostly to no effect.
	settable []string
	// allSettable says that it lets every field be written.
	allSettable bool
	// extra are fields that only the data source has, or that it has in another shape.
	extra func() attr.Fields
	// missingID, if set, is the id that hashicorp/kubernetes gives an object that does not exist.
	missingID string
	// show completes the results.
	show func(shown, live, config map[string]any)
}

func (l *dataSourceOptions) isSettable(name string) bool {
	return l.allSettable || slices.Contains(l.settable, name)
}

func (k *kind) dataSource() *schema.Resource {
	return &schema.Resource{
		Description:        "Reads one " + k.kind + ". If it does not exist, the results are null.",
		SchemaFunc:         lazySchema(k.dataSourceFields),
		ReadWithoutTimeout: dataSourceHandler(k.readDataSource),
	}
}

func dataSourceHandler(work func(context.Context, request) error) handler {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		return serve(ctx, d, meta, schema.TimeoutRead, nil, work)
	}
}

func (k *kind) dataSourceFields() attr.Fields {
	fields, metadata := k.fields().Results(k.lookup.isSettable), k.metadataFields().NeverReplacing()
	if k.lookup.extra != nil {
		fields = fields.With(k.lookup.extra()...)
	}
	if !k.lookup.isSettable("generate_name") {
		metadata = metadata.Without("generate_name")
	}
	return append(fields, attr.Block("metadata", metadataDoc, metadata...).Required())
}

// readDataSource reads the object. A missing object is not an error, because configurations test for it by the null
// results.
func (k *kind) readDataSource(ctx context.Context, r request) error {
	ref := k.refIn(r.config)
	if ref.Name == "" {
		return problem.New("Missing name", "Set name in metadata to say which %s to read.", k.kind).At("metadata[0]")
	}
	_, live, err := object.Get(ctx, r.client, ref)
	r.d.SetId(idOf(ref))
	if live == nil {
		r.d.SetId(cmp.Or(k.lookup.missingID, idOf(ref)))
		return err
	}
	shown := k.dataSourceFields().Show(live, nil, attr.Authors{})
	if k.lookup.show != nil {
		k.lookup.show(shown, live, r.config)
	}
	return store(r.d, shown)
}
