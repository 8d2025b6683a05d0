package typed

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
)

// steps are the operations of a resource that does not stand for a whole object. One that is nil has nothing to do.
type steps struct {
	create, read, update, delete func(context.Context, request) error
}

func plainResource(doc string, fields func() attr.Fields, limits timeouts, s steps) *schema.Resource {
	serving := func(action string, work func(context.Context, request) error) handler {
		return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			if work == nil {
				return nil
			}
			return serve(ctx, d, meta, action, limits, work)
		}
	}
	return &schema.Resource{
		Description: doc, SchemaFunc: lazySchema(fields), Timeouts: limits.sdkTimeouts(),

		CreateWithoutTimeout: serving(schema.TimeoutCreate, s.create),
		ReadWithoutTimeout:   serving(schema.TimeoutRead, s.read),
		UpdateWithoutTimeout: serving(schema.TimeoutUpdate, s.update),
		DeleteWithoutTimeout: serving(schema.TimeoutDelete, s.delete),
	}
}
