package typed

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var namespace = &kind{
	types: withV1Alias("namespace"), apiVersion: "v1", kind: "Namespace", names: attr.DNSLabel,
	doc:      "A Namespace. Deleting it deletes all that is in it.",
	timeouts: timeouts{schema.TimeoutDelete: 5 * time.Minute},
	fields: func() attr.Fields {
		return attr.Fields{
			attr.Value("wait_for_default_service_account", attr.Bool, "Waits on create until pods can be made in it.").Default(false).Steers(),
		}
	},
	await: func(ctx context.Context, o *operation) error {
		if o.plan["wait_for_default_service_account"] != true || !o.isStarting() {
			return nil
		}
		return withSkipWaitAdvice(o.waitForObject(ctx, serviceAccount.newRef(o.result.Record.Ref.Name, "default")), "wait_for_default_service_account")
	},
	lookup: &dataSourceOptions{extra: func() attr.Fields {
		return attr.Fields{attr.Block("spec", "The finalizers that hold up deletion.", attr.List("finalizers", attr.String, "")).ReadOnly()}
	}},
}

var serviceAccount = &kind{
	types: withV1Alias("service_account"), apiVersion: "v1", kind: "ServiceAccount",
	doc:      "A ServiceAccount: the identity of the processes in a pod.",
	timeouts: timeouts{schema.TimeoutCreate: 30 * time.Second},
	fields:   accountFields, show: hideTokenSecret,
	lookup: &dataSourceOptions{
		missingID: "/",
		extra: func() attr.Fields {
			return attr.Fields{
				attr.Blocks("image_pull_secret", pullSecretDoc, readOnlyStrings("name")...).Key("imagePullSecrets").ReadOnly(),
				attr.Blocks("secret", accountSecretDoc, readOnlyStrings("name")...).Key("secrets").ReadOnly(),
				tokenSecretField(),
			}
		},
		show: func(shown, _, _ map[string]any) { shown["default_secret_name"] = "" },
	},
}

var defaultServiceAccount = &kind{
	types: withV1Alias("default_service_account"), apiVersion: "v1", kind: "ServiceAccount", builtInName: "default",
	doc:      "The ServiceAccount that Kubernetes puts in every namespace. Destroying it has Kubernetes make a fresh one.",
	timeouts: serviceAccount.timeouts,
	fields:   accountFields, show: hideTokenSecret,
}

const (
	pullSecretDoc    = "A Secret with which the account's pods pull images."
	accountSecretDoc = "A Secret that the account's pods may use."
)

func accountFields() attr.Fields {
	name := attr.Value("name", attr.String, "The Secret's name.")
	return attr.Fields{
		attr.Value("automount_service_account_token", attr.Bool, "Mounts the account's token in its pods.").Default(true),
		attr.BlockSet("image_pull_secret", pullSecretDoc, name).Key("imagePullSecrets").By("name"),
		attr.BlockSet("secret", accountSecretDoc, name).Key("secrets").By("name"),
		tokenSecretField(),
	}
}

func tokenSecretField() attr.Field {
	return attr.Value("default_secret_name", attr.String, "Empty, unless Kubernetes 1.23 or older made the account.").Local().ReadOnly()
}

// hideTokenSecret keeps out of the plan the Secret that an old cluster made for the account.
func hideTokenSecret(shown, _, prior map[string]any) {
	token := payload.Text(prior, "default_secret_name")
	secrets, _ := shown["secret"].([]any)
	shown["default_secret_name"] = token
	shown["secret"] = slices.DeleteFunc(secrets, func(secret any) bool { return token != "" && payload.At(secret, "name") == token })
}
