package legacy

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/legacy/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var priorityClass = &kind{
	name: "priority_class", apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass",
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
	name: "resource_quota", apiVersion: "v1", kind: "ResourceQuota",
	doc:      "A ResourceQuota: caps what a namespace uses in all. An apply waits until it is enforced.",
	timeouts: map[string]time.Duration{schema.TimeoutCreate: time.Minute, schema.TimeoutUpdate: time.Minute},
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
		).Implied()}
	},
	await: func(ctx context.Context, o *operation) error {
		if morph.PathOf("spec", "hard").Get(o.written.Live) == nil {
			return nil
		}
		return o.await(ctx, wait.Block{Until: "status.hard == spec.hard"})
	},
}

var limitRange = &kind{
	name: "limit_range", apiVersion: "v1", kind: "LimitRange",
	doc: "A LimitRange: bounds and defaults for what each pod, container or claim asks for.",
	fields: func() attr.Fields {
		// When limits shift in the list, the plan gives a Pod the requests that the server chose for a container.
		takesDefaults := func(limit map[string]any) bool { return limit["type"] != "Pod" }
		return attr.Fields{attr.Block("spec", "The limits.",
			attr.Blocks("limit", "The limits of one type of object.",
				attr.Value("type", attr.String, "Container, Pod or PersistentVolumeClaim."),
				attr.Map("min", attr.Quantity, "The least of each resource."),
				attr.Map("max", attr.Quantity, "The most of each resource."),
				attr.Map("max_limit_request_ratio", attr.Quantity, "The greatest limit divided by request."),
				attr.Map("default", attr.Quantity, "The limits of a container that sets none.").Padded(copiedFrom("default", "max")),
				attr.Map("default_request", attr.Quantity, "The requests of a container that sets none.").
					Computed().OnlyIf(takesDefaults).Padded(copiedFrom("defaultRequest", "default", "min")),
			).Key("limits"),
		).Implied()}
	},
}

// copiedFrom recognises the entries that the server copies into one map of a limit from others.
func copiedFrom(target string, sources ...string) func(string, map[string]any) bool {
	return func(key string, limit map[string]any) bool {
		for _, source := range sources {
			if payload.Text(payload.Object(limit, source), key) == payload.Text(payload.Object(limit, target), key) {
				return true
			}
		}
		return false
	}
}

var podDisruptionBudget = &kind{
	name: "pod_disruption_budget", noAlias: true, apiVersion: "policy/v1", kind: "PodDisruptionBudget",
	doc: "A PodDisruptionBudget: how many of some pods may be evicted at once.",
	fields: func() attr.Fields {
		return attr.Fields{attr.Block("spec", "The pods and their budget.",
			attr.Value("min_available", attr.IntOrString, "How many must stay, as a count or a percentage.").Check(attr.CountOrPercent),
			attr.Value("max_unavailable", attr.IntOrString, "How many may go, as a count or a percentage.").Check(attr.CountOrPercent),
			selector("selector", "The pods. An empty block selects all in the namespace.").Required(),
		).Required().Replaces()}
	},
}
