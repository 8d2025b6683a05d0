package sequence

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/oracle"
)

// A resource is a resource type, and its way of writing objects as arguments. The steps and the rules know no type.
type resource interface {
	typeName() string
	// arguments gives the configuration. Unless known is set, what the objects veil is unknown.
	arguments(t *testing.T, objects []*object, given settings, known bool, prior cty.Value) arguments
}

// settings are the arguments that apply to all of a resource's objects.
type settings struct {
	sharing sharing
	force   bool
	// writeTimeout and deleteTimeout are "" for the default.
	writeTimeout, deleteTimeout string
}

// sharing says how the subjects' shared fields are left to others.
type sharing string

const (
	unshared sharing = "plain"
	computed sharing = "computed_fields"
	ignored  sharing = "ignore_changes"
)

// blocks gives field_manager and timeouts.
func (s settings) blocks() arguments {
	given := arguments{}
	if s.force {
		given["field_manager"] = block(arguments{"name": optional(""), "force_conflicts": cty.True})
	}
	if s.writeTimeout != "" || s.deleteTimeout != "" {
		given["timeouts"] = block(arguments{"create": optional(s.writeTimeout), "update": optional(s.writeTimeout), "delete": optional(s.deleteTimeout)})
	}
	return given
}

func block(given arguments) cty.Value { return cty.ListVal([]cty.Value{cty.ObjectVal(given)}) }

func optional(text string) cty.Value {
	if text == "" {
		return cty.NullVal(cty.String)
	}
	return cty.StringVal(text)
}

// manifestResource is kubernetes_manifest, which has one object.
type manifestResource struct{}

func (manifestResource) typeName() string { return "kubernetes_manifest" }

func (manifestResource) arguments(t *testing.T, objects []*object, s settings, known bool, prior cty.Value) arguments {
	o, given := objects[0], s.blocks()
	manifest := o.written(known)
	if s.sharing == ignored && !prior.IsNull() {
		stored := parse(t, spell(t, ctyjson.SimpleJSONValue{Value: prior.GetAttr("manifest")}))
		for _, k := range o.shared {
			manifest = with(manifest, pathOf(t, k.path), at(stored, k.path))
		}
	}
	given["manifest"] = oracle.Value(manifest)
	if s.sharing == computed {
		var paths []cty.Value
		for _, k := range o.shared {
			paths = append(paths, cty.StringVal(k.path))
		}
		given["computed_fields"] = cty.ListVal(paths)
	}
	if o.revision > 0 {
		given["manifest_wo"] = oracle.Value(parse(t, fmt.Sprintf(o.writeOnly, o.token())))
		given["manifest_wo_revision"] = cty.StringVal(strconv.Itoa(o.revision))
	}
	return given
}
