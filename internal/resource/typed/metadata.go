package typed

import (
	"maps"
	"regexp"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const (
	metadataDoc      = "The object's name, labels and annotations."
	defaultNamespace = "default"
)

func labelsField(name, doc string) attr.Field {
	return attr.Map(name, attr.String, doc).CheckKeys(attr.LabelKey).Check(attr.LabelValue)
}

func annotationsField(name, doc string) attr.Field {
	return attr.Map(name, attr.String, doc).CheckKeys(attr.AnnotationKey)
}

func namespaceField() attr.Field {
	return attr.Value("namespace", attr.String, "The object's namespace.").Check(attr.DNSLabel).Replaces()
}

func commonMetadata() attr.Fields {
	return attr.Fields{
		labelsField("labels", "Labels, by which selectors find the object."),
		annotationsField("annotations", "Notes for tools and people."),
		attr.Value("generation", attr.Int, "Counts the changes of the desired state.").ReadOnly(),
		attr.Value("resource_version", attr.String, "Changes with every write.").ReadOnly(),
		attr.Value("uid", attr.String, "Tells the object from others that had its name.").ReadOnly(),
	}
}

func (k *kind) metadataFields() attr.Fields {
	fields, names := commonMetadata(), k.names
	if names == nil {
		names = attr.Subdomain
	}
	if k.isNamespaced() {
		fields = append(fields, namespaceField().Default(defaultNamespace))
	}
	if k.editMetadata != nil {
		fields = k.editMetadata(fields)
	}
	if k.builtInName != "" {
		return append(fields, attr.Value("name", attr.String, nameDoc).Default(k.builtInName).Check(attr.OneOf(k.builtInName)).Replaces())
	}
	return append(fields, nameFields(names).Replacing()...)
}

const nameDoc = "The object's name."

func nameFields(names attr.Check) attr.Fields {
	return attr.Fields{
		attr.Value("name", attr.String, nameDoc).Sticky().Check(names),
		attr.Value("generate_name", attr.String, "The prefix of a random name, if name is not set.").Check(names.Prefix()),
	}
}

// templateMetadata declares the metadata of the objects that a controller makes. The server stores its name and namespace, to no effect.
func templateMetadata() attr.Fields {
	return slices.Concat(commonMetadata(), nameFields(attr.Subdomain), attr.Fields{attr.Value("namespace", attr.String, "Has no effect.")})
}

// hideUnmanagedMetadata removes labels and annotations from the shown arguments, unless prior has them. It removes
// Kubernetes' own keys from the object's metadata, and the keys that the provider is set to ignore from the metadata at
// any depth.
func hideUnmanagedMetadata(shown, prior map[string]any, settings session.Settings) {
	hideKeys(shown, prior, "labels", isInternal)
	hideKeys(shown, prior, "annotations", isInternal)
	if len(settings.IgnoredLabels)+len(settings.IgnoredAnnotations) > 0 {
		hideIgnored(shown, prior, settings)
	}
}

func hideIgnored(shown, prior map[string]any, settings session.Settings) {
	for name, patterns := range map[string][]*regexp.Regexp{"labels": settings.IgnoredLabels, "annotations": settings.IgnoredAnnotations} {
		hideKeys(shown, prior, name, func(key string) bool {
			return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(key) })
		})
	}
	for _, block := range []string{"spec", "job_template", "template"} {
		if inner := attr.In(shown, block); inner != nil {
			hideIgnored(inner, attr.In(prior, block), settings)
		}
	}
}

func hideKeys(shown, prior map[string]any, name string, hidden func(key string) bool) {
	known := payload.Object(attr.In(prior, "metadata"), name)
	maps.DeleteFunc(payload.Object(attr.In(shown, "metadata"), name), func(key string, _ any) bool { return known[key] == nil && hidden(key) })
}

// isInternal reports whether a key is Kubernetes' own. It draws the line where hashicorp/kubernetes does, so that plans agree.
func isInternal(key string) bool {
	return kinds.IsClustersKey(key) || key == "deprecated.daemonset.template.generation"
}
