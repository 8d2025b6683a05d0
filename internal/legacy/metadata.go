package legacy

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/legacy/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/session"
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

func (k *kind) metadata() attr.Fields {
	fields, names := commonMetadata(), k.names
	if names == nil {
		names = attr.Subdomain
	}
	if k.namespaced() {
		fields = append(fields, namespaceField().Default(defaultNamespace))
	}
	name := attr.Value("name", attr.String, "The object's name.").Replaces()
	if k.builtInName != "" {
		return append(fields, name.Default(k.builtInName).Check(attr.OneOf(k.builtInName)))
	}
	return append(fields, name.Computed().Check(names),
		attr.Value("generate_name", attr.String, "The prefix of a random name, if name is not set.").Check(names.Prefix()).Replaces())
}

func (k *kind) requireName(config map[string]any) error {
	metadata := attr.In(config, "metadata")
	if k.builtInName != "" || metadata == nil || metadata["name"] != nil || metadata["generate_name"] != nil {
		return nil
	}
	return problem.New("Missing name", "The %s has no name. Set name or generate_name in metadata.", k.kind).At("metadata[0]")
}

// hideForeign drops the labels and annotations that are not the resource's business, unless prior has them.
func hideForeign(shown, prior map[string]any, settings session.Settings) {
	for name, patterns := range map[string][]*regexp.Regexp{"labels": settings.IgnoredLabels, "annotations": settings.IgnoredAnnotations} {
		known := payload.Object(attr.In(prior, "metadata"), name)
		maps.DeleteFunc(payload.Object(attr.In(shown, "metadata"), name), func(key string, _ any) bool {
			matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(key) }
			return known[key] == nil && (isInternal(key) || slices.ContainsFunc(patterns, matches))
		})
	}
}

// isInternal reports whether a key is Kubernetes' own. It draws the line where hashicorp/kubernetes does, so that plans agree.
func isInternal(key string) bool {
	domain, _, _ := strings.Cut(key, "/")
	meantForUsers := domain == "app.kubernetes.io" || domain == "service.beta.kubernetes.io"
	return strings.HasSuffix(domain, "kubernetes.io") && !meantForUsers || key == "deprecated.daemonset.template.generation"
}
