package typed

import (
	"context"
	"encoding/json"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
)

// This file has the kinds that keep pods running.

var deployment = &kind{
	types: withV1Alias("deployment"), apiVersion: "apps/v1", kind: "Deployment", version: 1,
	doc:      "A Deployment: keeps a number of like pods running, and rolls out changes to them.",
	timeouts: sameTimeouts(10 * time.Minute),
	fields: func() attr.Fields {
		return attr.Fields{attr.Block("spec", "The pods, and how they are rolled out.",
			replicasField(), podSelector(), podTemplate(templateMetadata(), podSpec()),
			strategyField("25%", "25%", "Recreate"), minReadySeconds(), historyLimit().Default(10),
			number("progress_deadline_seconds", "How long a rollout may stand still before it has failed.").Default(600),
			boolean("paused", "Holds back rollouts.").Default(false),
		).Required(), rolloutWait()}
	},
	// A paused Deployment would never roll out.
	await: waitIf("wait_for_rollout", func(o *operation) bool { return attr.In(o.plan, "spec")["paused"] != true }, rollout),
}

var daemonSet = &kind{
	types: []string{"daemon_set_v1", "daemonset"}, apiVersion: "apps/v1", kind: "DaemonSet", version: 1,
	doc:      "A DaemonSet: runs a pod on every node that fits.",
	timeouts: sameTimeouts(10 * time.Minute),
	fields: func() attr.Fields {
		return attr.Fields{attr.Block("spec", "The pods, and how they are rolled out.",
			selectorField("selector", podSelectorDoc).Replaces().DynamicReplacesIfSet().OnceKnown(), podTemplate(templateMetadata(), podSpec()),
			strategyField("0", "1", "OnDelete").Key("updateStrategy"), minReadySeconds(), historyLimit().Default(10),
		).Required(), rolloutWait()}
	},
	await: waitIf("wait_for_rollout", (*operation).alwaysWaits, rollout),
}

var statefulSet = &kind{
	types: withV1Alias("stateful_set"), apiVersion: "apps/v1", kind: "StatefulSet", version: 1, replacesOnceRefreshed: true,
	doc: "A StatefulSet: runs pods that each keep their name and their PVCs. Replacing it keeps the PVCs.",
	timeouts: timeouts{
		schema.TimeoutCreate: 10 * time.Minute, schema.TimeoutRead: 10 * time.Minute,
		schema.TimeoutUpdate: 10 * time.Minute, schema.TimeoutDelete: 10 * time.Minute,
	},
	fields: func() attr.Fields {
		return attr.Fields{attr.Block("spec", "The pods, their PVCs, and how they are rolled out.", append(pvcTemplateFields(),
			replicasField(), podSelector().Required(), podTemplate(templateMetadata(), podSpec()),
			text("service_name", "The headless Service under which the pods get DNS names.").Required().Replaces(),
			choice("pod_management_policy", "How pods start and stop", "OrderedReady", "Parallel").ServerDefault("OrderedReady").Replaces(),
			attr.Block("update_strategy", "How pods are updated.",
				choice("type", "When pods are replaced", "RollingUpdate", "OnDelete").Default("RollingUpdate"),
				attr.Block("rolling_update", "Tunes RollingUpdate.",
					number("partition", "Pods with a lower number are not updated.").Default(0).Check(notNegative)).Repeatable().OnlyIf(isRollingUpdate),
			).Repeatable().Implied(map[string]any{"type": "RollingUpdate", "rollingUpdate": map[string]any{"partition": json.Number("0")}}),
			minReadySeconds(), historyLimit().ServerDefault(10),
		)...).Required(), rolloutWait()}
	},
	await: waitIf("wait_for_rollout", (*operation).alwaysWaits, rollout),
}

func pvcTemplateFields() attr.Fields {
	metadata := templateMetadata().Edit(func(f attr.Field) attr.Field { return f.Default(defaultNamespace) }, "namespace").
		Edit(attr.Field.OnceKnown, "labels", "annotations")
	return attr.Fields{
		attr.Blocks("volume_claim_template", "A PVC that each pod gets.",
			attr.Block("metadata", "The PVCs' name, labels and annotations.", metadata...).Required(),
			attr.Block("spec", "The storage that is asked for.", pvcTemplateSpec()...).Required(),
		).Key("volumeClaimTemplates").By("metadata.name").Replaces().DynamicReplaces(),
		attr.Block("persistent_volume_claim_retention_policy", "When those PVCs are deleted.",
			choice("when_deleted", "What a destroy does to them", "Retain", "Delete").Default("Retain"),
			choice("when_scaled", "What scaling down does to them", "Retain", "Delete").Default("Retain"),
		).Repeatable().Computed(),
	}
}

var replicationController = &kind{
	types: withV1Alias("replication_controller"), apiVersion: "v1", kind: "ReplicationController", version: 1,
	doc:      "A ReplicationController: keeps a number of like pods running. An apply waits until they exist. It rolls out nothing, so a change of their spec replaces it.",
	timeouts: sameTimeouts(10 * time.Minute), deletion: change.Foreground, replacesOnceRefreshed: true,
	fields: func() attr.Fields {
		spec := podSpec().Edit(attr.Field.Computed,
			"active_deadline_seconds", "dns_policy", "host_aliases", "host_ipc", "host_network", "host_pid", "node_selector",
			"priority_class_name", "restart_policy", "runtime_class_name", "security_context", "subdomain", "termination_grace_period_seconds")
		return attr.Fields{attr.Block("spec", "The pods.", attr.Fields{
			number("replicas", "How many pods there are.").Default(1).Check(notNegative),
			labelsField("selector", "The labels of its pods.").Required(),
			podTemplate(templateMetadata(), spec), minReadySeconds(),
		}.Edit(attr.Field.Replaces, "template.spec")...).Required()}
	},
	// labels is computed, because the server copies the pods' labels to a ReplicationController that has none.
	editMetadata: func(metadata attr.Fields) attr.Fields { return metadata.Edit(attr.Field.Computed, "labels") },
	await: func(ctx context.Context, o *operation) error {
		return o.waitForResult(ctx, wait.Block{Until: "(has(status.fullyLabeledReplicas) ? status.fullyLabeledReplicas : 0) == spec.replicas"})
	},
}

func replicasField() attr.Field {
	return attr.Value("replicas", attr.IntText, "How many pods there are. Leave it out for an autoscaler to decide.").Sticky().Check(notNegative)
}

const podSelectorDoc = "Its pods. The template's labels must match."

func podSelector() attr.Field {
	return fixedSelector("selector", podSelectorDoc).Replaces().DynamicReplacesIfSet()
}

func minReadySeconds() attr.Field {
	return number("min_ready_seconds", "How long a pod must be ready before it counts.").Default(0).Check(notNegative)
}

func historyLimit() attr.Field {
	return number("revision_history_limit", "How many old revisions are kept.").Check(notNegative)
}

func rolloutWait() attr.Field {
	return boolean("wait_for_rollout", "Waits until the pods are updated and ready, and fails early if they cannot be.").Default(true).Steers()
}

func isRollingUpdate(strategy map[string]any) bool {
	return strategy["type"] != "Recreate" && strategy["type"] != "OnDelete"
}

func strategyField(surge, unavailable, otherType string) attr.Field {
	share := func(name, doc string) attr.Field {
		return attr.Value(name, attr.IntOrString, doc+", as a count or a percentage.").Check(attr.CountOrPercent)
	}
	return attr.Block("strategy", "How pods are updated.",
		choice("type", "How old pods give way", "RollingUpdate", otherType).Default("RollingUpdate"),
		attr.Block("rolling_update", "Tunes RollingUpdate.",
			share("max_surge", "How many more pods there may be").Default(surge),
			share("max_unavailable", "How many pods may be missing").Default(unavailable),
		).Computed().OnlyIf(isRollingUpdate).Follows(changeOf("type")),
	).Computed()
}
