package typed

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/migrate"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var configMap = &kind{
	types: withV1Alias("config_map"), apiVersion: "v1", kind: "ConfigMap",
	doc: "A ConfigMap: settings and files for pods.",
	fields: func() attr.Fields {
		return attr.Fields{
			dataField("data", attr.String, "Text, by key.").ReplacesIf(isImmutable),
			dataField("binary_data", attr.Base64, "Bytes in base64, by key.").ReplacesIf(isImmutable),
			immutableField().SendsZero(),
		}
	},
	lookup: &dataSourceOptions{settable: []string{"immutable"}},
}

const tokenType = "kubernetes.io/service-account-token"

var secret = &kind{
	types: withV1Alias("secret"), apiVersion: "v1", kind: "Secret",
	doc:      "A Secret. Its values are stored in the state, unless they are given as data_wo or binary_data_wo.",
	timeouts: timeouts{schema.TimeoutCreate: time.Minute}, replacesOnceRefreshed: true,
	fields: func() attr.Fields {
		revision := func(name string) attr.Field {
			return attr.Value(name+"_revision", attr.Int, "Change it to send "+name+" again.").Check(attr.Between(1, 1<<63-1).Or("0")).
				Local().ReplacesIf(isImmutable).OnceKnown()
		}
		return attr.Fields{
			dataField("data", attr.String, "Text, by key.").Sensitive().Sticky().Local().ReplacesIf(isImmutable),
			binarySecretField().ReplacesIf(isImmutable),
			dataField("data_wo", attr.String, "Like data, but never stored. It is sent on create, and when its revision changes.").WriteOnly("data"),
			dataField("binary_data_wo", attr.Base64, "Like binary_data, but never stored. It is sent on create, and when its revision changes.").WriteOnly("binary_data"),
			revision("data_wo"), revision("binary_data_wo"), immutableField(),
			attr.Value("type", attr.String, "What the Secret is for, which decides the keys that it needs.").Default("Opaque").Replaces(),
			attr.Value("wait_for_service_account_token", attr.Bool, "Waits on create until a token Secret has its token.").Default(true).Steers(),
		}
	},
	plan:    planSecretData,
	send:    func(object, arguments map[string]any) { object["data"] = storedData(arguments) },
	prepare: sendWriteOnlyData,
	show:    showSecretData,
	await: waitIf("wait_for_service_account_token", func(o *operation) bool { return o.isStarting() && o.plan["type"] == tokenType },
		wait.Block{Fields: map[string]string{"data.token": "*"}}),
	lookup: &dataSourceOptions{
		settable: []string{"generate_name"},
		extra: func() attr.Fields {
			return attr.Fields{dataField("data", attr.String, "Text, by key.").Sensitive().Local().ReadOnly(), binarySecretField()}
		},
		show: showSecretData,
	},
}

func dataField(name string, scalar *attr.Scalar, doc string) attr.Field {
	return attr.Map(name, scalar, doc).CheckKeys(attr.DataKey)
}

func binarySecretField() attr.Field {
	return dataField("binary_data", attr.Base64, "Bytes in base64, by key. These keys are left out of data.").Sensitive().Local()
}

func immutableField() attr.Field {
	return attr.Value("immutable", attr.Bool, "Makes the data immutable. Changing it in a resource then forces replacement.").ReplacesIf(isImmutable)
}

func isImmutable(state map[string]any) bool { return state["immutable"] == true }

var writeOnlyArguments = []string{"data_wo", "binary_data_wo"}

func revisionOf(arguments map[string]any, name string) string {
	return attr.Digits(arguments[name+"_revision"])
}

func hasWriteOnly(arguments map[string]any) bool {
	return slices.ContainsFunc(writeOnlyArguments, func(name string) bool { return revisionOf(arguments, name) != "" })
}

// sendWriteOnlyData adds the write-only values to the Secret's data. They are in neither the state nor the plan.
func sendWriteOnlyData(ctx context.Context, o *operation, before, after map[string]any) error {
	lacksRevision := o.private.plannedConfig().WriteOnly
	if !hasWriteOnly(o.state) && !hasWriteOnly(o.plan) && !lacksRevision {
		return nil
	}
	if o.state != nil {
		_, live, err := object.Get(ctx, o.client, o.ref)
		if err != nil {
			return err
		}
		before["data"] = live["data"]
	}
	maps.Copy(payload.Object(after, "data"), unstoredData(o.request, payload.Object(before, "data"), lacksRevision))
	return nil
}

// planSecretData plans an empty data map when the values have moved to data_wo. data is sticky, so the values would
// otherwise remain in the state.
func planSecretData(ctx context.Context, d *draftPlan) {
	planMissingRevisions(ctx, d)
	hasMoved := d.config["data"] == nil && d.config["data_wo"] != nil && d.config["data_wo_revision"] != nil
	if hasMoved && len(d.changes) > 0 {
		d.setArgument("data", map[string]any{})
	}
}

// planMissingRevisions notes that a Secret has write-only values without a revision. Only a create or a changed revision sends those.
func planMissingRevisions(ctx context.Context, d *draftPlan) {
	isRevised := slices.ContainsFunc(writeOnlyArguments, func(name string) bool { return revisionOf(d.plan, name) != revisionOf(d.state, name) })
	isSent := d.state == nil || isRevised
	d.private.Next.WriteOnly = d.private.WriteOnly && !isSent
	for _, name := range writeOnlyArguments {
		switch {
		case d.config[name] == nil, d.config[name+"_revision"] == unknown, revisionOf(d.config, name) != "":
		case isSent:
			d.private.Next.WriteOnly = true
		case !d.private.WriteOnly:
			problem.Warn(ctx, problem.New("Write-only values are not sent", "The Secret exists already, so %s is sent only with a new %[1]s_revision. Set that to 1.", name).At(name))
		}
	}
}

func storedData(arguments map[string]any) map[string]any {
	data := encodedData(arguments, "data")
	maps.Copy(data, encodedData(arguments, "binary_data"))
	return data
}

// unstoredData returns the write-only values: the configured ones on create or under a new revision, and otherwise the live ones.
// LacksRevision says that the Secret has such values without a revision.
func unstoredData(r request, live map[string]any, lacksRevision bool) map[string]any {
	data, revised := map[string]any{}, false
	for _, name := range writeOnlyArguments {
		changed := r.state == nil || revisionOf(r.plan, name) != revisionOf(r.state, name)
		revised = revised || changed
		if revisionOf(r.plan, name) == "" && !lacksRevision {
			continue
		}
		configured := encodedData(r.config, name)
		maps.Copy(data, configured)
		if !changed {
			maps.Copy(data, filterByKeys(live, configured))
		}
	}
	if revised {
		return data
	}
	// Without a new revision, keep every live key except those of data and binary_data, which the plan controls.
	data, shown := maps.Clone(live), storedData(r.state)
	maps.Copy(shown, storedData(r.plan))
	maps.DeleteFunc(data, func(key string, _ any) bool { return shown[key] != nil })
	return data
}

func encodedData(arguments map[string]any, name string) map[string]any {
	data := map[string]any{}
	for key, value := range payload.Object(arguments, name) {
		if text, ok := value.(string); ok && strings.HasPrefix(name, "binary_") {
			data[key] = attr.Unwrapped(text)
		} else if ok {
			data[key] = attr.Encoded(text)
		}
	}
	return data
}

// showSecretData splits the object's data by the keys that binary_data had.
func showSecretData(shown, live, prior map[string]any) {
	binary := filterByKeys(payload.Object(live, "data"), payload.Object(prior, "binary_data"))
	text := decodeBase64Values(payload.Object(live, "data"))
	known := payload.Object(prior, "data")
	maps.DeleteFunc(text, func(key string, _ any) bool {
		byController := live["type"] == tokenType && len(known) > 0 && slices.Contains([]string{"token", "ca.crt", "namespace"}, key)
		if binary[key] != nil {
			return true
		}
		// Beside write-only values, any key that the state lacks may be one of them.
		mayBeOthers := byController || hasWriteOnly(prior)
		return known[key] == nil && mayBeOthers
	})
	shown["data"], shown["binary_data"] = text, binary
	// A deployment tool's copy of the manifest holds the values, and metadata is not sensitive.
	annotations := payload.Object(attr.In(shown, "metadata"), "annotations")
	hideKeys(shown, prior, "annotations", func(key string) bool { return migrate.IsCopyOfSecret(live, key, payload.Text(annotations, key)) })
}

// hideUnstoredValues keeps values out of the state that may be write-only although no revision argument says so: values
// that were sent without a revision, and values from a write that the state did not record.
func hideUnstoredValues(shown, prior map[string]any, private privateData) {
	data := payload.Object(shown, "data")
	for key, value := range data {
		switch known := payload.At(prior, "data", key); {
		case private.WriteOnly && known == nil:
			delete(data, key)
		case private.UnrecordedWrite && value != known:
			data[key] = morph.Placeholder
		}
	}
}

// decodeBase64Values returns base64 values as text.
func decodeBase64Values(data map[string]any) map[string]any {
	text := make(map[string]any, len(data))
	for key := range data {
		text[key] = attr.Decoded(payload.Text(data, key))
	}
	return text
}

// filterByKeys returns the entries whose keys the other map has too.
func filterByKeys(entries, keys map[string]any) map[string]any {
	common := map[string]any{}
	for key := range keys {
		if value, ok := entries[key]; ok {
			common[key] = value
		}
	}
	return common
}
