package tfprotov6

import (
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func readyArguments() []*declared {
	return []*declared{
		optional("ready", tftypes.Bool, "Wait until the object is ready, by the rules of its kind."),
		optional("grace", tftypes.String, "How long to tolerate an error that often resolves itself, such as `2m`. "+
			"Defaults to one minute for image pulls, and three for crash loops, missing configuration and refused pods."),
	}
}

func bundleWaitBlock() *nested {
	return block("wait", "What to wait for, in every object that an apply sends. The wait fails at once if one of them has failed.", readyArguments(),
		blocks("rule", "The wait's own CEL expressions for the objects of one kind.", []*declared{
			required("kind", tftypes.String, "The kind, as `Kind` or `Kind.group`."),
			optional("until", tftypes.String, "Says when such an object is ready, in place of the built-in rules, such as `status.phase == 'Ready'`."),
			optional("fail_if", tftypes.String, "Fails the wait when it is true."),
		}))
}

// validateRules refuses a rule that says nothing.
func validateRules(config attributes) error {
	for i, rule := range payload.List(oneObject(config.get("wait")), "rule") {
		if rule != unknown && morph.IsZero(payload.At(rule, "until")) && morph.IsZero(payload.At(rule, "fail_if")) {
			return problem.New("Invalid wait block", "wait.rule[%d] has no expression. Set until, fail_if or both.", i).At(fmt.Sprintf("wait[0].rule[%d]", i))
		}
	}
	return nil
}

func waitBlock() *nested {
	return block("wait", "What to wait for. All that is named must hold. The wait fails at once if the object has failed.",
		append(readyArguments(),
			optional("rollout", tftypes.Bool, "Wait until a Deployment, StatefulSet or DaemonSet has rolled out."),
			optional("fields", stringMap, "Paths, each with a regular expression that its value must match, or `*` for any value."),
			optional("until", tftypes.String, "A CEL expression over the object's top-level keys that must be true, such as `status.size == spec.size`."),
			optional("fail_if", tftypes.String, "A CEL expression that fails the wait when it is true."),
		),
		blocks("condition", "A status condition that must hold for the current generation.", []*declared{
			optional("type", tftypes.String, "The condition's type, such as `Ready`."),
			optional("status", tftypes.String, "The status to wait for. Defaults to `True`."),
		}),
	)
}

// waits reports whether the values ask for a wait, or may.
func waits(values attributes) bool {
	return !morph.IsZero(values.get("wait")) || values.get("wait_for") != nil
}

// waitOf compiles the wait block together with the older wait_for. It is nil if there is neither.
func waitOf(values attributes) (*wait.Spec, error) {
	if !waits(values) {
		return nil, nil
	}
	var block, older wait.Block
	if err := errors.Join(values.bindBlock("wait", &block), values.bind("wait_for", &older)); err != nil {
		return nil, err
	}
	if err := wait.CheckFields("wait_for", older.Fields); err != nil {
		return nil, err
	}
	if older.Fields != nil {
		maps.Copy(older.Fields, block.Fields)
		block.Fields = older.Fields
	}
	return wait.Compile(block)
}
