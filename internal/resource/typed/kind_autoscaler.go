package typed

import (
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const (
	autoscalerKind = "HorizontalPodAutoscaler"
	targetCPU      = "target_cpu_utilization_percentage"
)

var autoscalerV1 = &kind{
	types: []string{"horizontal_pod_autoscaler_v1"}, apiVersion: "autoscaling/v1", kind: autoscalerKind,
	doc: "A HorizontalPodAutoscaler that scales a workload by its pods' processor time.",
	fields: func() attr.Fields {
		return attr.Fields{attr.Block("spec", "The workload and its bounds.", scalingFields()...).Required()}
	},
}

var autoscalerV2 = &kind{
	types: []string{"horizontal_pod_autoscaler_v2", "horizontal_pod_autoscaler_v2beta2"}, apiVersion: "autoscaling/v2", kind: autoscalerKind,
	doc:    "A HorizontalPodAutoscaler: scales a workload by any metrics.",
	fields: autoscalerFields,
	send: func(object, arguments map[string]any) {
		sendTargetCPU(object, arguments)
		// Send an empty behavior, as hashicorp/kubernetes does. The server then fills in its default rules, which
		// configurations may refer to.
		if spec := payload.Object(object, "spec"); spec != nil && spec["behavior"] == nil {
			spec["behavior"] = map[string]any{}
		}
	},
	show: func(shown, live, prior map[string]any) {
		if spec := attr.In(shown, "spec"); attr.Digits(attr.In(prior, "spec")[targetCPU]) != "" && cpuTargetOf(live) != nil {
			spec[targetCPU] = cpuTargetOf(live)
		}
	},
}

// autoscaler is the unversioned resource. It shows a single CPU metric as target_cpu_utilization_percentage, unless the
// configuration has a metric block.
var autoscaler = &kind{
	types: []string{"horizontal_pod_autoscaler"}, apiVersion: "autoscaling/v2", kind: autoscalerKind,
	doc:    autoscalerV2.doc,
	fields: autoscalerFields, send: sendTargetCPU,
	show: func(shown, live, prior map[string]any) {
		if spec := attr.In(shown, "spec"); attr.In(attr.In(prior, "spec"), "metric") == nil && cpuTargetOf(live) != nil {
			spec[targetCPU], spec["metric"] = cpuTargetOf(live), []any{}
		}
	},
}

func scalingFields() attr.Fields {
	return attr.Fields{
		attr.Block("scale_target_ref", "The workload.", objectReference(text("api_version", "The object's apiVersion."))...).Required(),
		number("min_replicas", "The fewest pods.").Default(1),
		number("max_replicas", "The most pods.").Required(),
		number(targetCPU, "The share of their requested processor time that the pods should use. The server's default is 80.").
			Key("targetCPUUtilizationPercentage").Computed(),
	}
}

func autoscalerFields() attr.Fields {
	rules := func(name, doc string) attr.Field {
		return attr.Block(name, doc,
			number("stabilization_window_seconds", "For how long earlier recommendations count.").Exact(),
			choice("select_policy", "Which policy wins", "Max", "Min", "Disabled").ServerDefault("Max"),
			attr.Blocks("policy", "A limit on the pace.",
				choice("type", "What is counted", "Pods", "Percent").Required(),
				number("value", "The greatest change.").Required(),
				number("period_seconds", "The time in which it may be made.").Required(),
			).Key("policies").Required(),
		).Repeatable().Computed()
	}
	spec := append(scalingFields().Edit(attr.Field.Local, targetCPU), metricsField(),
		attr.Block("behavior", "How fast it scales.", rules("scale_up", "The rules for more pods."), rules("scale_down", "The rules for fewer pods.")).Computed())
	return attr.Fields{attr.Block("spec", "The workload, its bounds and its metrics.", spec...).Required()}
}

func metricsField() attr.Field {
	target := attr.Block("target", "The value to hold.",
		choice("type", "Which of the values counts", "Utilization", "AverageValue", "Value").Required(),
		number("average_utilization", "The pods' average, as a percentage of their request."),
		attr.Value("average_value", attr.Quantity, "The pods' average."),
		attr.Value("value", attr.Quantity, "The value itself."))
	// The server takes any text for these labels, which are a metrics system's.
	labels := selectorFields().With(attr.Map("match_labels", attr.String, "Labels that must have these values."))
	metric := attr.Block("metric", "The metric.",
		text("name", "Its name.").Required(), attr.Block("selector", "Narrows it by labels.", labels...).Repeatable()).Required()
	resource := text("name", "The resource, such as cpu or memory.").Required()
	return attr.Blocks("metric", "A metric to scale by. The one that asks for the most pods wins.",
		choice("type", "Which of the blocks is set", "Resource", "ContainerResource", "Pods", "Object", "External").Required(),
		attr.Block("resource", "A resource of the pods.", resource, target),
		attr.Block("container_resource", "A resource of one container.", resource, text("container", "The container's name.").Required(), target),
		attr.Block("pods", "A metric of each pod.", metric, target),
		attr.Block("object", "A metric of another object.", metric, target,
			attr.Block("described_object", "The object.", objectReference(text("api_version", "The object's apiVersion.").Required())...).Required()),
		attr.Block("external", "A metric from outside the cluster.", metric, target),
	).Key("metrics").Computed().Follows(changeOf(targetCPU))
}

// sendTargetCPU converts target_cpu_utilization_percentage to a metric, unless the object has other metrics.
func sendTargetCPU(object, arguments map[string]any) {
	spec := payload.Object(object, "spec")
	percentage := attr.In(arguments, "spec")[targetCPU]
	if spec != nil && spec["metrics"] == nil && attr.Digits(percentage) != "" {
		target := map[string]any{"type": "Utilization", "averageUtilization": percentage}
		spec["metrics"] = []any{map[string]any{"type": "Resource", "resource": map[string]any{"name": "cpu", "target": target}}}
	}
}

// cpuTargetOf returns the target CPU utilization of an autoscaler whose only metric is CPU, or nil.
func cpuTargetOf(live map[string]any) any {
	metrics := payload.List(live, "spec", "metrics")
	if len(metrics) != 1 || payload.Text(metrics[0], "resource", "name") != "cpu" {
		return nil
	}
	return payload.At(metrics[0], "resource", "target", "averageUtilization")
}
