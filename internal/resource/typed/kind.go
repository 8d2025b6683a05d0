package typed

import (
	"context"
	"sync"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
)

// kind declares a typed resource that stands for one whole object. All but its types, doc and fields may be left out.
type kind struct {
	// types are the names of the resource, without "kubernetes_".
	types            []string
	apiVersion, kind string
	doc              string
	// version is that of the schema, as hashicorp/kubernetes counts.
	version int
	// names is the rule for metadata.name, if not attr.Subdomain.
	names attr.Check
	// builtInName is the name of an object that the cluster makes. Creating the resource waits for it and updates it.
	builtInName string
	// fields are those beside metadata and overlay. They are built on first use, since most runs need few kinds.
	fields func() attr.Fields
	// editMetadata changes the usual metadata.
	editMetadata func(attr.Fields) attr.Fields

	timeouts timeouts
	// deletion is the policy for deleting the object's dependents.
	deletion change.Policy
	// replacesOnceRefreshed says that the arguments declared OnceKnown replace the object only in a plan that has
	// refreshed. It is set for the kinds for which hashicorp/kubernetes plans an update even when such an argument is
	// known to change.
	replacesOnceRefreshed bool
	// lookup is set if the kind has a data source.
	lookup *dataSourceOptions

	// validate checks the rules that involve more than one field.
	validate func(ctx context.Context, config map[string]any) error
	// plan adjusts the draft plan in ways that field declarations cannot express.
	plan func(ctx context.Context, d *draftPlan)
	// send adjusts the object that was built from the arguments.
	send func(object, arguments map[string]any)
	// prepare adjusts the old and new objects just before a write. Before is empty for a new object.
	prepare func(ctx context.Context, o *operation, before, after map[string]any) error
	// show adjusts the arguments that were built from a live object.
	show func(shown, live, prior map[string]any)
	// await runs after each write.
	await func(ctx context.Context, o *operation) error

	once     sync.Once
	declared attr.Fields
}

// withV1Alias returns a type's name with and without "_v1".
func withV1Alias(name string) []string { return []string{name + "_v1", name} }

func (k *kind) groupKind() kinds.Kind { return kinds.Named(k.apiVersion, k.kind) }

func (k *kind) isNamespaced() bool { return !k.groupKind().ClusterScoped() }

// arguments returns all the resource's fields.
func (k *kind) arguments() attr.Fields {
	k.once.Do(func() {
		k.declared = append(k.fields().DynamicOnceKnown(),
			attr.Block("metadata", metadataDoc, k.metadataFields()...).Required().DynamicOnceKnown(),
			attr.Value("overlay", attr.String, "YAML or JSON that is merged over the object last, for fields that have no argument. Null removes a field.").Local())
	})
	return k.declared
}

func (k *kind) resource() *schema.Resource {
	resource := &schema.Resource{
		Description:   k.doc,
		SchemaVersion: k.version,
		SchemaFunc:    lazySchema(k.arguments),
		Identity:      k.identitySchema(),
		Timeouts:      k.timeouts.sdkTimeouts(),
		Importer:      &schema.ResourceImporter{StateContext: k.importObject},
		// A move between two names of a kind may change the identity's api_version.
		ResourceBehavior: schema.ResourceBehavior{MutableIdentity: true},

		CreateWithoutTimeout: k.newHandler(schema.TimeoutCreate, (*operation).createObject),
		ReadWithoutTimeout:   k.newHandler(schema.TimeoutRead, (*operation).readObject),
		UpdateWithoutTimeout: k.newHandler(schema.TimeoutUpdate, (*operation).updateObject),
		DeleteWithoutTimeout: k.newHandler(schema.TimeoutDelete, (*operation).deleteObject),

		ValidateRawResourceConfigFuncs: validator(k.validateConfig),
	}
	if k.version == 1 {
		// The type is only for the states of Terraform 0.11, which no CLI that runs this provider reads.
		resource.StateUpgraders = []schema.StateUpgrader{{Version: 0, Type: cty.EmptyObject, Upgrade: k.upgradeState}}
	}
	return resource
}

func (k *kind) upgradeState(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
	return k.arguments().Upgrade(state), nil
}

// lazySchema builds a schema once: the SDK asks for it several times in each request.
func lazySchema(fields func() attr.Fields) func() map[string]*schema.Schema {
	return sync.OnceValue(func() map[string]*schema.Schema { return fields().Schema() })
}
