package typed

import (
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
)

var job = &kind{
	types: withV1Alias("job"), apiVersion: "batch/v1", kind: "Job", version: 1,
	doc:      "A Job: runs pods until they have done their work. A change of its pods replaces it, and so runs it again.",
	timeouts: sameTimeouts(time.Minute), deletion: change.Foreground,
	fields: func() attr.Fields {
		spec := jobSpec().Edit(func(f attr.Field) attr.Field { return f.ServerDefault("NonIndexed") }, "completion_mode")
		spec = spec.Edit(attr.Field.Replaces, "template", "selector", "completion_mode", "backoff_limit_per_index", "pod_failure_policy")
		spec = spec.Edit(attr.Field.OnceKnown, "template.metadata.labels", "template.metadata.annotations", "pod_failure_policy")
		spec = spec.Edit(attr.Field.DynamicReplacesIfSet, "template", "template.spec", "selector", "selector.match_expressions", "pod_failure_policy")
		// completions forces a replacement unless the Job is indexed. An indexed Job may be scaled in place, which the
		// plan's dry run decides.
		spec = spec.Edit(func(f attr.Field) attr.Field {
			return f.ReplacesIf(func(spec map[string]any) bool { return !isIndexed(spec) }).MayReplace()
		}, "completions")
		return attr.Fields{
			attr.Block("spec", "The pods, and when they are done.", spec...).Required(),
			boolean("wait_for_completion", "Waits until the Job has succeeded, and ends at once if it fails.").Default(true).Steers(),
		}
	},
	// labels is computed, because the server copies the pods' labels to a Job that has none.
	editMetadata: func(metadata attr.Fields) attr.Fields {
		return metadata.Edit(func(f attr.Field) attr.Field { return withJobLabels(f).Computed() }, "labels")
	},
	await: waitIf("wait_for_completion", (*operation).alwaysWaits, readiness),
}

// withJobLabels hides the labels by which the server ties a Job to its pods.
func withJobLabels(labels attr.Field) attr.Field {
	return labels.Foreign("controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name")
}

func jobSpec() attr.Fields {
	pods := podSpec().Edit(func(f attr.Field) attr.Field { return f.Default("Never") }, "restart_policy")
	return attr.Fields{
		podTemplate(templateMetadata().Without("namespace").Edit(withJobLabels, "labels"), pods),
		number("completions", "How many pods must succeed.").Default(1).Check(notNegative),
		number("parallelism", "How many pods run at once.").Default(1).Check(notNegative),
		choice("completion_mode", "Whether each pod gets a number", "NonIndexed", "Indexed").Computed().Ordinarily("NonIndexed"),
		number("backoff_limit", "How often a failed pod is tried again.").Default(6).Check(notNegative),
		number("backoff_limit_per_index", "The same for each number of an indexed Job.").Exact().OnlyIf(isIndexed).Check(notNegative),
		number("max_failed_indexes", "How many numbers may fail before the Job does.").Exact().OnlyIf(isIndexed).Check(notNegative),
		number("active_deadline_seconds", "How long the Job may run before it is failed.").Check(notNegative),
		attr.Value("ttl_seconds_after_finished", attr.IntText, "How long a finished Job is kept.").Check(notNegative),
		boolean("manual_selector", "Takes the selector as written, in place of a generated one."),
		attr.Block("selector", "Its pods, if manual_selector is set.", selectorFields().Edit(withJobLabels, "match_labels")...).Sticky(),
		attr.Block("pod_failure_policy", "What some failures of a pod lead to.",
			attr.Blocks("rule", "The first rule that matches counts.",
				choice("action", "What is done", "FailJob", "FailIndex", "Ignore", "Count"),
				attr.Block("on_exit_codes", "Matches by a container's exit code.",
					text("container_name", "The container, if not any."),
					choice("operator", "How the code is matched", "In", "NotIn"),
					attr.List("values", attr.Int, "The codes, in rising order.").Required()),
				attr.Blocks("on_pod_condition", "Matches by a condition of the pod.",
					text("type", "The condition's type."), text("status", "The condition's status.").Default("True")).Key("onPodConditions"),
			).Key("rules").Required()),
	}
}

func isIndexed(spec map[string]any) bool { return spec["completion_mode"] == "Indexed" }

var (
	cronJob = cronJobNamed("cron_job_v1", 0)
	// betaCronJob has another schema version in hashicorp/kubernetes, where it stands for an API version that is gone.
	betaCronJob = cronJobNamed("cron_job", 1)
)

func cronJobNamed(name string, version int) *kind {
	return &kind{
		types: []string{name}, apiVersion: "batch/v1", kind: "CronJob", version: version,
		doc:      "A CronJob: starts a Job on a schedule.",
		timeouts: timeouts{schema.TimeoutDelete: time.Minute},
		fields: func() attr.Fields {
			return attr.Fields{attr.Block("spec", "The schedule and the Jobs.",
				text("schedule", "When a Job starts, in cron's format.").Required(),
				text("timezone", "The time zone of the schedule, such as Etc/UTC.").Key("timeZone"),
				choice("concurrency_policy", "What happens while the last Job still runs", "Allow", "Forbid", "Replace").Default("Allow"),
				number("starting_deadline_seconds", "How late a Job may start. With 0 there is no limit.").Default(0).Check(notNegative),
				number("successful_jobs_history_limit", "How many Jobs that succeeded are kept.").Default(3).Check(notNegative),
				number("failed_jobs_history_limit", "How many Jobs that failed are kept.").Default(1).Check(notNegative),
				boolean("suspend", "Starts no further Jobs.").Default(false),
				attr.Block("job_template", "The Jobs to make.",
					attr.Block("metadata", "The Jobs' labels and annotations.", templateMetadata()...).Required().Implied(nil),
					attr.Block("spec", "The pods, and when they are done.", jobSpec()...).Required(),
				).Required(),
			).Required()}
		},
	}
}
