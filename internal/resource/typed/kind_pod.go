package typed

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var pod = &kind{
	types: withV1Alias("pod"), apiVersion: "v1", kind: "Pod", version: 1,
	doc:      "A Pod that no controller looks after. Most changes of its spec replace it.",
	timeouts: timeouts{schema.TimeoutCreate: 5 * time.Minute, schema.TimeoutDelete: 5 * time.Minute},
	fields: func() attr.Fields {
		// Every change replaces the Pod, except for tolerations and the deadline. The server accepts an added
		// toleration and an earlier deadline in place, and the plan's dry run detects other changes to them.
		spec := admittedPodSpec().Replacing("toleration", "active_deadline_seconds").Edit(attr.Field.MayReplace, "toleration")
		return attr.Fields{
			attr.Block("spec", "What the pod runs, and where.", spec...).Required(),
			attr.List("target_state", attr.String, "The phases that end the wait on create. The default is Running.").
				Check(attr.OneOf("Pending", "Running", "Succeeded", "Failed", "Unknown")).Steers(),
		}
	},
	await: awaitPhase,
	lookup: &dataSourceOptions{
		settable: []string{"generate_name"},
		extra:    func() attr.Fields { return attr.Fields{text("status", "The pod's phase.").Local().ReadOnly()} },
		show:     func(shown, live, _ map[string]any) { shown["status"] = payload.Text(live, "status", "phase") },
	},
}

// admittedPodSpec allows for what the server adds to a Pod, and not to a template.
func admittedPodSpec() attr.Fields {
	return podSpec().
		Edit(func(f attr.Field) attr.Field { return f.Injected(isTokenVolume) }, append(inContainers("volume_mount"), "volume")...).
		Edit(func(f attr.Field) attr.Field { return f.Injected(isDefaultToleration) }, "toleration").
		Edit(func(f attr.Field) attr.Field { return f.Padded(copiedFrom("limits")) }, inContainers("resources.requests")...).
		Edit(attr.Field.Computed, inContainers("port.host_port")...).
		Edit(func(f attr.Field) attr.Field { return f.Ordinarily("default") }, "service_account_name").
		Edit(func(f attr.Field) attr.Field { return f.Assigned() }, "node_name")
}

var tokenVolumeName = regexp.MustCompile(`^kube-api-access-[a-z0-9]{5}$`)

func isTokenVolume(item map[string]any) bool {
	return tokenVolumeName.MatchString(payload.Text(item, "name"))
}

func isDefaultToleration(toleration map[string]any) bool {
	isForOutage := toleration["key"] == "node.kubernetes.io/not-ready" || toleration["key"] == "node.kubernetes.io/unreachable"
	return isForOutage && toleration["tolerationSeconds"] == json.Number("300")
}

func awaitPhase(ctx context.Context, o *operation) error {
	if !o.isStarting() {
		return nil
	}
	var phases []string
	for _, phase := range payload.List(o.plan, "target_state") {
		phases = append(phases, payload.Text(phase))
	}
	if len(phases) == 0 {
		phases = []string{"Running"}
	}
	err := o.waitForResult(ctx, phaseWait(phases))
	if failed, ok := errors.AsType[*problem.Problem](err); ok && !slices.Contains(phases, "Pending") {
		return problem.New(failed.Summary, "%s\n\nThe wait is for the phase %s. To accept another, list it in target_state.",
			failed.Detail, strings.Join(phases, " or ")).Because(err)
	}
	return err
}

// phaseWait returns the wait for one of the phases. Succeeded also satisfies Running, because a pod may run and finish
// between two observations.
func phaseWait(phases []string) wait.Block {
	if slices.Contains(phases, "Running") {
		phases = append(slices.Clone(phases), "Succeeded")
	}
	block := wait.Block{Fields: map[string]string{"status.phase": "^(" + strings.Join(phases, "|") + ")$"}}
	// A pod in a crash loop has the phase Running too.
	block.Steady = slices.Contains(phases, "Running") && !slices.Contains(phases, "Pending")
	if !slices.Contains(phases, "Succeeded") {
		block.FailIf = "status.phase == 'Succeeded'"
	}
	return block
}
