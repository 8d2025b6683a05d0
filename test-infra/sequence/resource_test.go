package sequence

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/oracle"
)

// A resource is a resource type, and its way of writing objects as arguments. The steps and the rules know no type.
type resource interface {
	typeName() string
	// isBundle reports whether objects can join and leave the resource while it stands.
	isBundle() bool
	// arguments gives the configuration. Unless known is set, what the objects veil is unknown.
	arguments(t *testing.T, objects []*object, given settings, known bool, prior cty.Value) arguments
}

// settings are the arguments that apply to all of a resource's objects.
type settings struct {
	sharing sharing
	force   bool
	// keep is deletion_policy = "keep", and veiled hides a bundle's whole text from the first plan.
	keep, veiled bool
	// allowedLosses is allow_data_loss.
	allowedLosses []string
	// blank is the text of a bundle that has no objects.
	blank string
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

// common gives the arguments that both resource types have.
func (s settings) common() arguments {
	given := arguments{}
	if len(s.allowedLosses) > 0 {
		var entries []cty.Value
		for _, entry := range s.allowedLosses {
			entries = append(entries, cty.StringVal(entry))
		}
		given["allow_data_loss"] = cty.ListVal(entries)
	}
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

func pathsOf(knobs []knob) cty.Value {
	var paths []cty.Value
	for _, k := range knobs {
		if path := cty.StringVal(k.path); !slices.ContainsFunc(paths, path.RawEquals) {
			paths = append(paths, path)
		}
	}
	return cty.ListVal(paths)
}

// manifestResource is kubernetes_manifest, which has one object.
type manifestResource struct{}

func (manifestResource) typeName() string { return "kubernetes_manifest" }

func (manifestResource) isBundle() bool { return false }

func (manifestResource) arguments(t *testing.T, objects []*object, s settings, known bool, prior cty.Value) arguments {
	o, given := objects[0], s.common()
	manifest := o.written(known)
	if s.sharing == ignored && !prior.IsNull() {
		stored := parse(t, spell(t, ctyjson.SimpleJSONValue{Value: prior.GetAttr("manifest")}))
		for _, k := range o.shared {
			manifest = with(manifest, pathOf(t, k.path), at(stored, k.path))
		}
	}
	given["manifest"] = oracle.Value(manifest)
	if s.sharing == computed {
		given["computed_fields"] = pathsOf(o.shared)
	}
	if o.revision > 0 {
		given["manifest_wo"] = oracle.Value(parse(t, fmt.Sprintf(o.writeOnly, o.token())))
		given["manifest_wo_revision"] = cty.StringVal(strconv.Itoa(o.revision))
	}
	return given
}

// bundleResource is kubernetes_bundle, which has a document for each object in one text.
type bundleResource struct {
	// shared are the shared fields of all objects, in the text or not: a change of computed_fields would send them all again.
	shared []knob
}

func (bundleResource) typeName() string { return "kubernetes_bundle" }

func (bundleResource) isBundle() bool { return true }

func (b bundleResource) arguments(t *testing.T, objects []*object, s settings, known bool, _ cty.Value) arguments {
	given, documents := s.common(), []string{s.blank}
	for _, o := range objects {
		documents = append(documents, spell(t, o.manifest))
	}
	given["yaml"] = cty.StringVal(strings.Join(documents, "\n---\n"))
	if !known && isVeiled(objects, s) {
		given["yaml"] = cty.UnknownVal(cty.String)
	}
	if s.sharing == computed {
		given["computed_fields"] = pathsOf(b.shared)
	}
	if s.keep {
		given["deletion_policy"] = cty.StringVal("keep")
	}
	return given
}

// isVeiled reports whether anything is unknown to the first plan. In a text, that makes all of it unknown.
func isVeiled(objects []*object, s settings) bool {
	return s.veiled || slices.ContainsFunc(objects, func(o *object) bool { return o.veil != nil })
}
