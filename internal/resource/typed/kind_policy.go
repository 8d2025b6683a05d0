package typed

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var priorityClass = &kind{
	types: withV1Alias("priority_class"), apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass",
	doc: "A PriorityClass: ranks pods for scheduling and eviction.",
	fields: func() attr.Fields {
		return attr.Fields{
			attr.Value("value", attr.Int, "The priority. Higher comes first.").Required().Replaces(),
			attr.Value("description", attr.String, "When to use the class.").Default(""),
			attr.Value("global_default", attr.Bool, "Gives the class to pods that name none.").Default(false),
			attr.Value("preemption_policy", attr.String, "PreemptLowerPriority or Never.").
				Default("PreemptLowerPriority").Check(attr.OneOf("PreemptLowerPriority", "Never")).Replaces(),
		}
	},
}

var resourceQuota = &kind{
	types: withV1Alias("resource_quota"), apiVersion: "v1", kind: "ResourceQuota",
	doc:      "A ResourceQuota: caps what a namespace uses in all. An apply waits until it is enforced.",
	timeouts: timeouts{schema.TimeoutCreate: time.Minute, schema.TimeoutUpdate: time.Minute},
	fields: func() attr.Fields {
		scopes := attr.OneOf("Terminating", "NotTerminating", "BestEffort", "NotBestEffort",
			"PriorityClass", "CrossNamespacePodAffinity", "VolumeAttributesClass")
		return attr.Fields{attr.Block("spec", "The caps, and what counts against them.",
			attr.Map("hard", attr.Quantity, "The cap of each resource."),
			attr.Set("scopes", attr.String, "Counts only objects in all these scopes.").Check(scopes).Replaces(),
			attr.Block("scope_selector", "Counts only objects that meet its expressions.",
				attr.Blocks("match_expression", "A requirement on one scope.",
					attr.Value("scope_name", attr.String, "The scope.").Check(scopes).Required(),
					attr.Value("operator", attr.String, "In, NotIn, Exists or DoesNotExist.").Check(selectorOperators).Required(),
					attr.Set("values", attr.String, "The values for In and NotIn."),
				).Key("matchExpressions")),
		).Implied(nil)}
	},
	await: func(ctx context.Context, o *operation) error {
		if morph.PathOf("spec", "hard").Get(o.result.Live) == nil {
			return nil
		}
		return o.waitForResult(ctx, wait.Block{Until: "status.hard == spec.hard"})
	},
}

var limitRange = &kind{
	types: withV1Alias("limit_range"), apiVersion: "v1", kind: "LimitRange",
	doc: "A LimitRange: bounds and defaults for what each pod, container or PVC asks for.",
	fields: func() attr.Fields {
		return attr.Fields{attr.Block("spec", "The limits.",
			attr.Blocks("limit", "The limits of one type of object.",
				attr.Value("type", attr.String, "Container, Pod or PersistentVolumeClaim."),
				attr.Map("min", attr.Quantity, "The least of each resource."),
				attr.Map("max", attr.Quantity, "The most of each resource."),
				attr.Map("max_limit_request_ratio", attr.Quantity, "The greatest limit divided by request."),
				attr.Map("default", attr.Quantity, "The limits of a container that sets none.").Padded(copiedFrom("max")),
				attr.Map("default_request", attr.Quantity, "The requests of a container that sets none.").
					Computed().Padded(copiedFrom("default", "max", "min")).Follows(changeOf("default", "max", "min")),
			).Key("limits").By("type"),
		).Implied(nil)}
	},
	// Fill in the defaults as the server does. The server fills in only missing values, so an update must change the
	// copies itself.
	send: func(object, _ map[string]any) {
		for _, limit := range payload.List(object, "spec", "limits") {
			if payload.Text(limit, "type") == "Container" {
				fillIn(payload.Object(limit, "default"), payload.Object(limit, "max"))
				fillIn(payload.Object(limit, "defaultRequest"), payload.Object(limit, "default"), payload.Object(limit, "min"))
			}
		}
	},
}

func fillIn(entries map[string]any, sources ...map[string]any) {
	for _, source := range sources {
		for key, value := range source {
			if entries[key] == nil {
				entries[key] = value
			}
		}
	}
}

// copiedFrom recognises the quantities that the server copies into a map from those beside it.
func copiedFrom(sources ...string) attr.Padding {
	return func(key string, value any, siblings map[string]any) bool {
		return slices.ContainsFunc(sources, func(source string) bool {
			order, ok := attr.CompareQuantities(payload.Text(siblings, source, key), payload.Text(value))
			return ok && order == 0
		})
	}
}

// changeOf is the test for a value that is derived from those arguments beside it.
func changeOf(arguments ...string) func(attr.Scope) bool {
	return func(s attr.Scope) bool { return s.Changed(arguments...) }
}

var podDisruptionBudget = &kind{
	types: withV1Alias("pod_disruption_budget"), apiVersion: "policy/v1", kind: "PodDisruptionBudget",
	doc: "A PodDisruptionBudget: how many of some pods may be evicted at once.",
	fields: func() attr.Fields {
		return attr.Fields{attr.Block("spec", "The pods and their budget.",
			attr.Value("min_available", attr.IntOrString, "How many must stay, as a count or a percentage.").Check(attr.CountOrPercent),
			attr.Value("max_unavailable", attr.IntOrString, "How many may go, as a count or a percentage.").Check(attr.CountOrPercent),
			selectorField("selector", "The pods. An empty block selects all in the namespace.").Required(),
		).Required()}
	},
}

var runtimeClass = &kind{
	types: []string{"runtime_class_v1"}, apiVersion: "node.k8s.io/v1", kind: "RuntimeClass",
	doc: "A RuntimeClass: names a configuration of the nodes' container runtime.",
	fields: func() attr.Fields {
		return attr.Fields{attr.Value("handler", attr.String, "The configuration's name on the nodes.").Check(attr.DNSLabel).Required().Replaces()}
	},
}
