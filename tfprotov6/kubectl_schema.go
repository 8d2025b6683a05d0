package tfprotov6

import (
	"errors"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/kubectl"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file declares and decodes kubectl_manifest's arguments. They are the union of those of every version of the two kubectl providers.

func kubectlManifestSchema(major kubectl.Major) *proto.Schema {
	schema := &proto.Schema{Version: 1, Block: body("Manages one Kubernetes object of any kind, from its YAML. It takes over an object that exists.",
		[]*declared{
			sensitive(required("yaml_body", tftypes.String, "The object, as YAML or JSON. Only the first document is applied.")),
			optional("override_namespace", tftypes.String, "Takes the place of `metadata.namespace`. With neither, the namespace is `default`."),
			optional("server_side_apply", tftypes.Bool, "Whether another manager's fields are a conflict. Defaults to false, which overwrites them as `kubectl apply` does."),
			optional("field_manager", tftypes.String, "The field manager for `server_side_apply`. Defaults to `kubectl`."),
			optional("force_conflicts", tftypes.Bool, "Take the fields that conflict under `server_side_apply`."),
			optional("force_new", tftypes.Bool, "Replace the object at any change of `yaml_body`."),
			optional("upgrade_api_version", tftypes.Bool, "Update the object for a new version in `apiVersion`, instead of replacing it."),
			optional("apply_only", tftypes.Bool, "Never delete the object, neither in a destroy nor in a replacement. A change takes effect once applied."),
			optional("ignore_fields", stringList, "Dotted paths that show no drift, such as `spec.replicas` or `spec.template.spec.containers.0.resources`."),
			optional("sensitive_fields", stringList, "Dotted paths to mask in `yaml_body_parsed`. A Secret's values, env values and credentials are masked anyway."),
			optional("validate_schema", tftypes.Bool, "Whether a field that the kind lacks gets a warning, or under `server_side_apply` an error. Defaults to true; false leaves such a field out in silence."),
			optional("wait_for_rollout", tftypes.Bool, "Wait until a Deployment, DaemonSet, StatefulSet or APIService is ready. Defaults to true. "+
				"In place of gavinbunney/kubectl, DaemonSets and StatefulSets are not waited for."),
			optional("wait", tftypes.Bool, "Make a destroy wait until the object is gone."),
			optional("delete_cascade", tftypes.String, "`Background` or `Foreground`. Defaults to `Foreground` under `wait`, else `Background`."),
			optional("show_drift_values", tftypes.String, "How much `drift` shows of a live value: `none` (the default), `hash` or `full`. It never shows a hidden one."),
			optional("mask_paths", stringList, "Dotted globs, such as `spec.*.phrase` or `**.phrase`, whose values `drift` does not show."),
			optional("drift_engine", tftypes.String, "`client` or `server`. Both compare with the server's answer to the last apply, so defaults and admission are no drift."),
			allowDataLossArgument(),

			orComputed(optional("id", tftypes.String, "A made-up path, such as `/apis/apps/v1/namespaces/shop/deployments/web`.")),
			computed("api_version", tftypes.String, "The `apiVersion` in `yaml_body`."),
			computed("kind", tftypes.String, "The `kind` in `yaml_body`."),
			computed("name", tftypes.String, "The name in `yaml_body`."),
			computed("namespace", tftypes.String, "`override_namespace`, else the namespace in `yaml_body`."),
			computed("uid", tftypes.String, "The uid of the object that was applied."),
			computed("live_uid", tftypes.String, "The uid of the object at the last refresh."),
			computed("yaml_body_parsed", tftypes.String, "The first document with sorted keys and with hidden values masked. It is what a plan shows."),
			sensitive(computed("yaml_incluster", tftypes.String, "A fingerprint of the configured fields' live values at the last apply.")),
			sensitive(computed("live_manifest_incluster", tftypes.String, "The same fingerprint at the last refresh.")),
			computed("drift", tftypes.String, "The fields that were changed outside Terraform, as YAML. Empty if there are none."),
			pendingAttribute(),
		},
		kubectlWaitBlock(), single(timeoutsBlock("create", "update", "delete")),
	)}
	if major == kubectl.Alekc3 {
		schema.Version = 2
	}
	return schema
}

func kubectlWaitBlock() *nested {
	return block("wait_for", "What to wait for. All of it must hold. The wait fails at once if the object has failed.", nil,
		blocks("field", "A field that must have a value.", []*declared{
			required("key", tftypes.String, "The field, such as `status.loadBalancer.ingress.[0].ip`."),
			required("value", tftypes.String, "The value, as text."),
			optional("value_type", tftypes.String, "`eq` (the default), or `regex` for an unanchored regular expression."),
		}),
		blocks("condition", "A status condition that must hold.", []*declared{
			required("type", tftypes.String, "The condition's type, such as `Ready`."),
			required("status", tftypes.String, "Its status, such as `True`."),
		}),
	)
}

var kubectlDefaults = map[string]any{
	"server_side_apply": false, "field_manager": "kubectl", "force_conflicts": false, "force_new": false, "upgrade_api_version": false, "apply_only": false,
	"validate_schema": true, "wait_for_rollout": true, "show_drift_values": "none", "drift_engine": "client",
}

// withKubectlDefaults also fills in the type of each field of wait_for.
func withKubectlDefaults(values attributes) attributes {
	var tree any = map[string]any{"wait_for": values.get("wait_for")}
	for _, path := range morph.KnownPath("wait_for[0].field[*]").Expand(tree) {
		if field := payload.Object(path.Get(tree)); field != nil && field["value_type"] == nil {
			tree = path.Set(tree, payload.With(field, "eq", "value_type"))
		}
	}
	return withDefaults(values, kubectlDefaults).edit("wait_for", payload.At(tree, "wait_for"))
}

// kubectlOptions are the arguments that say how the text is sent and shown.
var kubectlOptions = []string{"server_side_apply", "field_manager", "force_conflicts", "validate_schema", "ignore_fields", "sensitive_fields"}

// kubectlArgumentsIn decodes values that have their defaults.
func kubectlArgumentsIn(values attributes) (kubectl.Arguments, error) {
	a := kubectl.Arguments{
		YAML: values.text("yaml_body"), IsUnknown: !values.known("yaml_body", "override_namespace"), OptionsAreUnknown: !values.known(kubectlOptions...),
	}
	trees := values.trees()
	// The texts may be large, and need no decoding.
	for _, name := range []string{"yaml_body", "yaml_body_parsed", "yaml_incluster", "live_manifest_incluster"} {
		delete(trees, name)
	}
	return a, bindTree(trees, &a)
}

// validateKubectlWait checks the blocks wait_for and timeouts.
func validateKubectlWait(config attributes) error {
	var asked []kubectl.WaitFor
	bindErr := config.bind("wait_for", &asked)
	block, blockErr := kubectl.Block(asked)
	_, timeoutsErr := timeouts(config)
	if len(asked) > 0 && config.known("wait_for") && len(block.Matches)+len(block.Conditions) == 0 {
		blockErr = problem.New("Invalid wait_for block", "wait_for has nothing to wait for. Give it a field or a condition block.").At("wait_for[0]")
	}
	return errors.Join(bindErr, blockErr, timeoutsErr)
}
