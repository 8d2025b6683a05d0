package legacy

import (
	"context"
	"sync"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/legacy/attr"
)

// kind declares a typed resource. All but its names, doc and fields may be left out.
type kind struct {
	// name is that of the type, between "kubernetes_" and "_v1".
	name string
	// noAlias says that in hashicorp/kubernetes the name without "_v1" stands for a retired API version.
	noAlias          bool
	apiVersion, kind string
	doc              string
	// version is that of the schema, as hashicorp/kubernetes counts.
	version int
	// names is the rule for metadata.name, if not attr.Subdomain.
	names attr.Check
	// builtInName is the name of an object that the cluster makes. Creating the resource waits for it and updates it.
	builtInName string
	// fields are those beside metadata. They are built on first use, since most runs need few kinds.
	fields func() attr.Fields
	// timeouts are the operations that the timeouts block has, with their defaults.
	timeouts map[string]time.Duration
	// lookup is set if the kind has a data source.
	lookup *lookup

	// validate checks what no single field can.
	validate func(ctx context.Context, config map[string]any) error
	// plan decides the replacements that depend on values.
	plan func(d *schema.ResourceDiff) error
	// send completes the objects that the state and the plan stand for. Before is empty for a new object.
	send func(ctx context.Context, o *operation, before, after map[string]any) error
	// show completes the arguments that describe a live object.
	show func(shown, live, prior map[string]any)
	// await runs after each write.
	await func(ctx context.Context, o *operation) error

	once     sync.Once
	declared attr.Fields
	typeOnce sync.Once
	ofValues cty.Type
}

func (k *kind) typeNames() []string {
	if k.noAlias {
		return []string{"kubernetes_" + k.name + "_v1"}
	}
	return []string{"kubernetes_" + k.name + "_v1", "kubernetes_" + k.name}
}

func (k *kind) namespaced() bool { return !kinds.Named(k.apiVersion, k.kind).ClusterWide() }

// arguments returns all the resource's fields.
func (k *kind) arguments() attr.Fields {
	k.once.Do(func() {
		k.declared = append(k.fields(), attr.Block("metadata", metadataDoc, k.metadata()...).Required())
	})
	return k.declared
}

// valueType returns the type of the resource's configuration, plan and state.
func (k *kind) valueType() cty.Type {
	k.typeOnce.Do(func() { k.ofValues = k.resource().CoreConfigSchema().ImpliedType() })
	return k.ofValues
}

func (k *kind) resource() *schema.Resource {
	return &schema.Resource{
		Description:   k.doc,
		SchemaVersion: k.version,
		SchemaFunc:    lazySchema(k.arguments),
		Identity:      k.identity(),
		Timeouts:      k.timeoutsBlock(),
		Importer:      &schema.ResourceImporter{StateContext: k.importObject},
		CustomizeDiff: k.customizeDiff,

		CreateWithoutTimeout: k.handler(schema.TimeoutCreate, (*operation).create),
		ReadWithoutTimeout:   k.handler(schema.TimeoutRead, (*operation).read),
		UpdateWithoutTimeout: k.handler(schema.TimeoutUpdate, (*operation).update),
		DeleteWithoutTimeout: k.handler(schema.TimeoutDelete, (*operation).delete),

		ValidateRawResourceConfigFuncs: validator(k.validateConfig),
	}
}

// lazySchema builds a schema once: the SDK asks for it several times in each request.
func lazySchema(fields func() attr.Fields) func() map[string]*schema.Schema {
	return sync.OnceValue(func() map[string]*schema.Schema { return fields().Schema() })
}

func (k *kind) timeoutsBlock() *schema.ResourceTimeout {
	if k.timeouts == nil {
		return nil
	}
	of := func(action string) *time.Duration {
		if limit, ok := k.timeouts[action]; ok {
			return &limit
		}
		return nil
	}
	return &schema.ResourceTimeout{Create: of(schema.TimeoutCreate), Update: of(schema.TimeoutUpdate), Delete: of(schema.TimeoutDelete)}
}

func (k *kind) customizeDiff(_ context.Context, d *schema.ResourceDiff, _ any) error {
	if k.plan == nil || d.Id() == "" {
		return nil
	}
	return k.plan(d)
}

func (k *kind) validateConfig(ctx context.Context, config map[string]any) error {
	if err := k.arguments().Validate(config); err != nil {
		return err
	}
	if err := k.requireName(config); err != nil || k.validate == nil {
		return err
	}
	return k.validate(ctx, config)
}
