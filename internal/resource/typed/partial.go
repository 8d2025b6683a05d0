package typed

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// partial declares a resource that sets some keys of an object that something else owns.
type partial struct {
	name, doc string
	// kind is a core kind, or "" if the arguments api_version and kind name one.
	kind string
	// maps are the arguments that hold the keys.
	maps func() attr.Fields
	// objectPaths returns the path in the object of each of those arguments.
	objectPaths func(kind string) map[string]morph.Path
	// encoded says that the object holds the values in base64.
	encoded bool
}

var partials = []partial{
	{
		name: "labels", doc: "Sets labels on an object that something else owns.",
		maps: func() attr.Fields { return attr.Fields{labelsField("labels", "The labels to set.").Required()} },
		objectPaths: func(string) map[string]morph.Path {
			return map[string]morph.Path{"labels": morph.PathOf("metadata", "labels")}
		},
	},
	{
		name: "annotations", doc: "Sets annotations on an object that something else owns, or on its pod template.",
		maps: func() attr.Fields {
			return attr.Fields{
				annotationsField("annotations", "The annotations to set on the object."),
				annotationsField("template_annotations", "The annotations to set on its pod template."),
			}
		},
		objectPaths: annotationPlaces,
	},
	{
		name: "config_map_v1_data", doc: "Sets keys in a ConfigMap that something else owns.",
		kind: "ConfigMap", maps: dataToSet, objectPaths: dataPlaces,
	},
	{
		name: "secret_v1_data", doc: "Sets keys in a Secret that something else owns.",
		kind: "Secret", maps: dataToSet, objectPaths: dataPlaces, encoded: true,
	},
}

func annotationPlaces(kind string) map[string]morph.Path {
	template := morph.PathOf("spec", "template")
	if kind == "CronJob" {
		template = append(morph.PathOf("spec", "jobTemplate"), template...)
	}
	return map[string]morph.Path{
		"annotations": morph.PathOf("metadata", "annotations"), "template_annotations": template.Field("metadata").Field("annotations"),
	}
}

func dataToSet() attr.Fields {
	return attr.Fields{dataField("data", attr.String, "The keys to set, with their text.").Required()}
}

func dataPlaces(string) map[string]morph.Path {
	return map[string]morph.Path{"data": morph.PathOf("data")}
}

func (p partial) fields() attr.Fields {
	return slices.Concat(p.targetFields(), p.maps(), sharingFields())
}

// targetFields are the arguments that name the object.
func (p partial) targetFields() (fields attr.Fields) {
	namespace := namespaceField()
	if p.kind == "" {
		fields = attr.Fields{text("api_version", "The object's apiVersion.").Required().Replaces(), text("kind", "The object's kind.").Required().Replaces()}
	} else {
		namespace = namespace.Default(defaultNamespace)
	}
	return append(fields, attr.Block("metadata", "Names the object.", text("name", nameDoc).Check(attr.PathSegment).Required().Replaces(), namespace).Required())
}

func sharingFields() attr.Fields {
	return attr.Fields{
		text("field_manager", "The name under which the values are owned.").Default(object.DefaultManager),
		boolean("force", "Overwrites what another manager has set to other values."),
	}
}

func (p partial) resource() *schema.Resource {
	resource := plainResource(p.doc, p.fields, nil, steps{create: p.applyKeys, read: p.readKeys, update: p.applyKeys, delete: p.revertKeys})
	resource.ValidateRawResourceConfigFuncs = validator(p.validateConfig)
	return resource
}

func (p partial) validateConfig(_ context.Context, config map[string]any) error {
	names := slices.Sorted(maps.Keys(p.objectPaths("")))
	// Where there is one map, the schema demands it.
	if len(names) > 1 && !slices.ContainsFunc(names, func(name string) bool { return config[name] != nil }) {
		return problem.New("Nothing to set", "Set %s.", strings.Join(names, " or "))
	}
	return p.fields().Validate(config)
}

func (p partial) targetRef(arguments map[string]any) cluster.Ref {
	metadata := attr.In(arguments, "metadata")
	return cluster.Ref{
		APIVersion: cmp.Or(payload.Text(arguments, "api_version"), "v1"), Kind: cmp.Or(p.kind, payload.Text(arguments, "kind")),
		Namespace: cmp.Or(payload.Text(metadata, "namespace"), defaultNamespace), Name: payload.Text(metadata, "name"),
	}
}

func (p partial) resourceID(arguments map[string]any) string {
	ref := p.targetRef(arguments)
	if p.kind != "" {
		return idOf(ref)
	}
	id := fmt.Sprintf("apiVersion=%s,kind=%s,name=%s", ref.APIVersion, ref.Kind, ref.Name)
	if namespace := payload.Text(attr.In(arguments, "metadata"), "namespace"); namespace != "" {
		id += ",namespace=" + namespace
	}
	return id
}
