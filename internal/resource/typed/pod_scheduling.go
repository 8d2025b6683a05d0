package typed

import "github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"

func podScheduling() attr.Fields {
	return attr.Fields{
		text("node_name", "The node to run on, without asking the scheduler.").Computed(),
		labelsField("node_selector", "The labels that a node must have.").Injected(nil),
		text("scheduler_name", "The scheduler that places the pod.").ServerDefault("default-scheduler"),
		text("priority_class_name", "The PriorityClass of the pod."),
		attr.Block("affinity", "Where the pod must or should run.",
			nodeAffinity(),
			podAffinity("pod_affinity", "The pods to run near."),
			podAffinity("pod_anti_affinity", "The pods to keep away from.")),
		attr.Blocks("toleration", "A taint that does not keep the pod off a node.",
			text("key", "The taint's key. With none, Exists matches every taint."),
			choice("operator", "How the value is matched", "Equal", "Exists").Default("Equal"),
			text("value", "The taint's value."),
			taintEffect(),
			attr.Value("toleration_seconds", attr.IntText, "How long the pod stays on a node that gets a NoExecute taint."),
		).Key("tolerations").By("key", "operator", "value", "effect", "toleration_seconds").By("key", "operator", "value", "effect").Injected(nil),
		attr.Blocks("topology_spread_constraint", "Spreads pods evenly over zones, nodes or the like.",
			text("topology_key", "The node label whose values are the domains."),
			number("max_skew", "By how many pods two domains may differ.").Default(1).Check(positive),
			number("min_domains", "With fewer domains than this, the missing ones count as empty.").Check(notNegative),
			choice("when_unsatisfiable", "What to do otherwise", "DoNotSchedule", "ScheduleAnyway").Default("DoNotSchedule"),
			selectorField("label_selector", "The pods that are counted.").Repeatable(),
			attr.Set("match_label_keys", attr.String, "Labels whose values the counted pods must share with this one."),
			choice("node_affinity_policy", "Whether the pod's node affinity narrows the domains", "Honor", "Ignore"),
			choice("node_taints_policy", "Whether taints narrow the domains", "Honor", "Ignore"),
		).Key("topologySpreadConstraints").By("topology_key", "when_unsatisfiable"),
	}
}

func taintEffect() attr.Field {
	return choice("effect", "The taint's effect", "NoSchedule", "PreferNoSchedule", "NoExecute")
}

const (
	mustHold   = "required_during_scheduling_ignored_during_execution"
	shouldHold = "preferred_during_scheduling_ignored_during_execution"
)

func weightField() attr.Field {
	return number("weight", "How much it counts, from 1 to 100.").Required().Check(attr.Between(1, 100))
}

func nodeAffinity() attr.Field {
	return attr.Block("node_affinity", "The nodes to run on.",
		attr.Block(mustHold, "What a node must meet.", nodeTerms()),
		attr.Blocks(shouldHold, "What a node should meet.", weightField(), attr.Block("preference", "The nodes.", nodeTerm()...).Required()))
}

func nodeTerms() attr.Field {
	return attr.Blocks("node_selector_term", "One of these must hold.", nodeTerm()...).Key("nodeSelectorTerms")
}

func nodeTerm() attr.Fields {
	requirement := func(key string) attr.Fields {
		return attr.Fields{
			text("key", key),
			choice("operator", "How it is matched", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"),
			attr.Set("values", attr.String, "The values to match."),
		}
	}
	return attr.Fields{
		attr.Blocks("match_expressions", "A requirement on the node's labels.", requirement("The label.")...),
		attr.Blocks("match_fields", "A requirement on the node's fields.", requirement("The field, such as metadata.name.")...),
	}
}

func podAffinity(name, doc string) attr.Field {
	term := attr.Fields{
		text("topology_key", "The node label whose value pods share when they are near each other.").Required(),
		selectorField("label_selector", "The pods.").Repeatable(),
		attr.Set("namespaces", attr.String, "Their namespaces, if not this pod's."),
		selectorField("namespace_selector", "Their namespaces, by labels. An empty block selects all.").Repeatable(),
	}
	return attr.Block(name, doc,
		attr.Blocks(mustHold, "What must hold.", term...),
		attr.Blocks(shouldHold, "What should hold.", weightField(), attr.Block("pod_affinity_term", "The pods.", term...).Required()))
}
