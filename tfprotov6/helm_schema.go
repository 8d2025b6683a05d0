package tfprotov6

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// helmMajor is a major version of hashicorp/helm. Version 2 has blocks where 3 has objects and lists of objects.
type helmMajor int

const (
	helm2 helmMajor = 2
	helm3 helmMajor = 3
)

// helmParts are the members of a block or an object.
type helmParts struct {
	attributes []*declared
	blocks     []*nested
}

func (p *helmParts) addObject(m helmMajor, name, description string, members helmParts) {
	if m == helm2 {
		p.blocks = append(p.blocks, block(name, description, members.attributes, members.blocks...))
	} else {
		p.attributes = append(p.attributes, optionalObject(name, description, members.attributes...))
	}
}

func (p *helmParts) addList(m helmMajor, name, description string, members ...*declared) {
	if m == helm2 {
		p.blocks = append(p.blocks, blocks(name, description, members))
	} else {
		p.attributes = append(p.attributes, optionalObjects(name, description, members...))
	}
}

// addSet is addList for members that have no order.
func (p *helmParts) addSet(m helmMajor, name, description string, members ...*declared) {
	p.addList(m, name, description, members...)
	if m == helm2 {
		p.blocks[len(p.blocks)-1].Nesting = proto.SchemaNestedBlockNestingModeSet
	} else {
		p.attributes[len(p.attributes)-1].NestedType.Nesting = proto.SchemaObjectNestingModeSet
	}
}

// helmOption is an argument of helm_release that has a default.
type helmOption struct {
	name        string
	byDefault   any
	description string
}

var helmOptions = []helmOption{
	{"pass_credentials", false, "Send the repository's credentials also to another host that its index points to."},
	{"verify", false, "Check the chart's provenance file against `keyring`."},
	{"dependency_update", false, "Fetch the subcharts that a local chart's charts/ folder lacks, into that folder and already in the plan."},
	{"create_namespace", false, "Create the namespace if need be. It is never deleted."},
	{"wait", true, "Wait until the workloads, PVCs, Services and CRDs are ready, and until deleted objects are gone. The wait ends at once if one has failed."},
	{"wait_for_jobs", false, "Wait for Jobs too."},
	{"timeout", json.Number("300"), "The limit for each wait and each hook, in seconds."},
	{"atomic", false, "Uninstall after a failed install, and roll back after a failed upgrade. Data is kept. It implies `wait`."},
	{"cleanup_on_fail", false, "Delete the objects that a failed upgrade has added, other than data."},
	{"force_update", false, "Have an upgrade overwrite each object whole, with all that others have set in it."},
	{"recreate_pods", false, "Have an upgrade delete the pods of the release's workloads."},
	{"reuse_values", false, "Merge the values over those of the last revision, and keep its chart's defaults."},
	{"reset_values", false, "Use none of the last revision's values. It outranks `reuse_values`."},
	{"max_history", json.Number("0"), "How many revisions to keep, or 0 for all."},
	{"replace", false, "Install over a release of the same name that has failed or was uninstalled."},
	{"upgrade_install", false, "Have a create upgrade a release that exists."},
	{"take_ownership", false, "Take over objects that exist and are not this release's."},
	{"skip_crds", false, "Leave out the chart's crds/ folder, whose objects are otherwise created where they are missing."},
	{"disable_webhooks", false, "Run no hooks, also in a destroy. It has nothing to do with webhooks."},
	{"disable_crd_hooks", false, "Has no effect, as in hashicorp/helm."},
	{"disable_openapi_validation", false, "Do not warn of fields that an object's kind lacks."},
	{"render_subchart_notes", true, "Include the subcharts' notes."},
	{"lint", false, "Lint the chart in the plan."},
}

func (o helmOption) declare() *declared {
	t := tftypes.Bool
	if _, isNumber := o.byDefault.(json.Number); isNumber {
		t = tftypes.Number
	}
	return optional(o.name, t, fmt.Sprintf("%s Defaults to `%v`.", o.description, o.byDefault))
}

// helmDefaults returns the value of each argument that has one when it is not set.
func helmDefaults() map[string]any {
	defaults := map[string]any{"namespace": cmp.Or(os.Getenv("HELM_NAMESPACE"), "default")}
	for _, option := range helmOptions {
		defaults[option.name] = option.byDefault
	}
	return defaults
}

// chartArguments are those that helm_release and helm_template share, and that have no default.
func chartArguments() []*declared {
	return []*declared{
		required("name", tftypes.String, "The release's name, of up to 53 characters."),
		required("chart", tftypes.String, "A folder, an archive, a URL, an `oci://` reference, `repository/name`, or a name in `repository`."),
		optional("repository", tftypes.String, "The URL of a chart repository, or the part of an `oci://` reference or a path that comes before `chart`."),
		orComputed(optional("version", tftypes.String, "The chart's version, or a range. It selects nothing for a folder, an archive or a URL.")),
		optional("devel", tftypes.Bool, "Without `version`, let pre-releases count."),
		optional("repository_username", tftypes.String, "The user name for the repository or the registry."),
		sensitive(optional("repository_password", tftypes.String, "The password for the repository or the registry.")),
		optional("repository_ca_file", tftypes.String, "A file with the certificates that the repository's is verified against."),
		optional("repository_cert_file", tftypes.String, "A file with a client certificate for the repository."),
		optional("repository_key_file", tftypes.String, "A file with that certificate's key."),
		optional("keyring", tftypes.String, "The public keys for `verify`. Defaults to `~/.gnupg/pubring.gpg`."),
		optional("values", stringList, "Values, each as YAML. Later ones win, and maps merge."),
	}
}

const (
	setDescription          = "Values as for Helm's `--set`. They outrank `values`."
	setListDescription      = "Lists of values. They outrank `set`."
	setSensitiveDescription = "As `set`, and hidden wherever the chart puts them. They outrank `set_list`."
	postRenderDescription   = "A program that filters the rendered objects, other than the hooks."
)

func settingMembers() (name, value, kind *declared) {
	return required("name", tftypes.String, "The value's path, such as `image.tag`."),
		required("value", tftypes.String, "The value. A comma needs a backslash before it."),
		optional("type", tftypes.String, "`auto` (the default) reads numbers and booleans, `string` reads text, and `literal` takes the name as one key and the value as YAML.")
}

// addValueArguments declares the three sorts of set. Only the resource of version 3 keeps their order.
func (p *helmParts) addValueArguments(m helmMajor, isOrdered bool) {
	add := p.addSet
	if isOrdered {
		add = p.addList
	}
	name, value, kind := settingMembers()
	value.Required, value.Optional = m == helm2, m == helm3
	add(m, "set", setDescription, name, value, orComputed(kind))

	name, value, kind = settingMembers()
	kind.Computed = m == helm2
	add(m, "set_sensitive", setSensitiveDescription, name, sensitive(value), kind)
	p.addList(m, "set_list", setListDescription, optional("name", tftypes.String, "The list's path."), required("value", stringList, "Its items."))
	p.addObject(m, "postrender", postRenderDescription, helmParts{attributes: []*declared{
		required("binary_path", tftypes.String, "The program, which reads the objects and prints them."), optional("args", stringList, "Its arguments."),
	}})
}

func metadataMembers() []*declared {
	return []*declared{
		computed("name", tftypes.String, "The release's name."),
		computed("namespace", tftypes.String, "Its namespace."),
		computed("chart", tftypes.String, "The chart's name."),
		computed("version", tftypes.String, "The chart's version."),
		computed("app_version", tftypes.String, "The version of the chart's application."),
		computed("revision", tftypes.Number, "The number of the latest revision."),
		computed("notes", tftypes.String, "The chart's notes, without hidden values."),
		computed("values", tftypes.String, "The revision's values as JSON, without hidden ones. It is `{}` with write-only values."),
		computed("first_deployed", tftypes.Number, "When the release was installed, in Unix seconds."),
		computed("last_deployed", tftypes.Number, "When the latest revision began, in Unix seconds."),
	}
}

func (m helmMajor) releaseSchema() *proto.Schema {
	parts := helmParts{attributes: chartArguments()}
	for _, option := range helmOptions {
		parts.attributes = append(parts.attributes, orComputed(option.declare()))
	}
	if m == helm2 {
		// The state of version 2 may have "", false or [] for an argument that is not set, and only a computed one can keep that.
		for _, attribute := range parts.attributes {
			attribute.Computed = attribute.Optional
		}
	}
	id := computed("id", tftypes.String, "The release's name.")
	id.Optional = m == helm2
	parts.attributes = append(parts.attributes, id,
		orComputed(optional("namespace", tftypes.String, "The release's namespace. Defaults to `HELM_NAMESPACE`, else `default`.")),
		orComputed(optional("description", tftypes.String, "A text for the revision's record. A new one makes a revision.")),
		optional("upgrade_crds", tftypes.Bool, "Apply a changed CRD of the chart's crds/ folder too. It is still never deleted."),
		allowDataLossArgument(), sensitiveValuesArgument(), pendingAttribute(),
		computed("status", tftypes.String, "The status of the latest revision. Any but `deployed` plans an upgrade."),
		computed("objects", stringMap, "Each object as JSON text, under a key such as `Deployment.apps/shop/web`. "+
			"A CRD's schema shows as a digest, a hidden value as a placeholder that counts its changes, and a value that the chart draws as `(generated)`."),
		computed("manifest", tftypes.String, "Null, or with the provider's `experiments.manifest` all of `objects` as one JSON text."),
	)
	parts.attributes = append(parts.attributes, restartArguments()...)
	parts.addValueArguments(m, m == helm3)

	metadata := optionalObject("metadata", "What the latest revision's record says.", metadataMembers()...)
	metadata.Optional, metadata.Computed = false, true
	if m == helm2 {
		metadata.Type, metadata.NestedType = tftypes.List{ElementType: metadata.ValueType()}, nil
		return &proto.Schema{Version: 1, Block: body(releaseDescription, append(parts.attributes, metadata), parts.blocks...)}
	}
	name, value, kind := settingMembers()
	return &proto.Schema{Version: 2, Block: body(releaseDescription, append(parts.attributes, metadata,
		writeOnly(optionalObjects("set_wo", "As `set_sensitive`, and in neither the plan nor the state. They outrank all other values.", writeOnly(name), writeOnly(value), writeOnly(kind))),
		optional("set_wo_revision", tftypes.Number, "Raise it to send `set_wo`. Other upgrades keep the values that were last sent."),
		computed("resources", stringMap, "Null, or with the provider's `experiments.manifest` `objects` under keys such as `deployment.apps/v1/shop/web`."),
		helmTimeouts("create", "read", "update", "delete"),
	))}
}

const releaseDescription = "Installs a Helm chart as a release, which the helm program can work on too."

func helmTimeouts(operations ...string) *declared {
	var limits []*declared
	for _, operation := range operations {
		limits = append(limits, optional(operation, tftypes.String, fmt.Sprintf("The limit for a whole %s, such as `30m`.", operation)))
	}
	return optionalObject("timeouts", "Time limits. Without one, only `timeout` applies.", limits...)
}

// templateOptions are the options of helm_release that helm_template has too. Those in the second row have no effect on its text, as in hashicorp/helm.
var templateOptions = [][]string{
	{"pass_credentials", "verify", "dependency_update", "skip_crds", "disable_openapi_validation"},
	{"atomic", "create_namespace", "replace", "reset_values", "reuse_values", "timeout", "wait"},
}

func (m helmMajor) templateSchema() *proto.Schema {
	const noEffect = "Has no effect on the rendered YAML, as in hashicorp/helm."
	parts := helmParts{attributes: chartArguments()}
	for _, option := range helmOptions {
		attribute := option.declare()
		if slices.Contains(templateOptions[1], option.name) {
			attribute.Description = noEffect
		}
		if slices.Contains(slices.Concat(templateOptions...), option.name) {
			parts.attributes = append(parts.attributes, attribute)
		}
	}
	id := computed("id", tftypes.String, "The release's name.")
	id.Optional = m == helm2
	parts.attributes = append(parts.attributes, id,
		orComputed(optional("namespace", tftypes.String, "The release's namespace. Defaults to `HELM_NAMESPACE`, else `default`.")),
		optional("description", tftypes.String, noEffect),
		optional("is_upgrade", tftypes.Bool, "Has no effect: `.Release.IsUpgrade` is always false, as in hashicorp/helm."),
		optional("disable_webhooks", tftypes.Bool, "Leave the hooks out."),
		optional("render_subchart_notes", tftypes.Bool, "Include the subcharts' notes. Defaults to true in version 2, and to false in 3."),
		optional("include_crds", tftypes.Bool, "Include the chart's crds/ folder."),
		optional("skip_tests", tftypes.Bool, "Leave out the hooks that are tests."),
		optional("show_only", stringList, "Patterns for the files to include, such as `templates/*.yaml`. Each must match one."),
		optional("kube_version", tftypes.String, "The version of Kubernetes that templates see. Defaults to `v1.20.0`."),
		optional("api_versions", stringList, "Further APIs that templates see, such as `monitoring.coreos.com/v1`."),
		optional("validate", tftypes.Bool, "Take the version and the APIs from the cluster. `lookup` still finds nothing."),
		orComputed(optional("manifest", tftypes.String, "The CRDs, the objects and the hooks, in hashicorp/helm's order. That is not the order of installation if there are more than ten. Nothing in it is hidden.")),
		orComputed(optional("manifests", stringMap, "The same text by file.")),
		orComputed(optional("crds", stringList, "The files of the crds/ folders.")),
		orComputed(optional("notes", tftypes.String, "The chart's notes.")),
	)
	parts.addValueArguments(m, false)
	name, value, kind := settingMembers()
	if m == helm2 {
		parts.addSet(m, "set_string", noEffect, name, value)
	} else {
		parts.attributes = append(parts.attributes, helmTimeouts("read"), optionalObjects("set_wo", "As `set`. A data source stores it in the state.", name, value, kind))
	}
	return &proto.Schema{Block: body("Renders a chart as `helm template` does, without installing it.", parts.attributes, parts.blocks...)}
}
