package typed

import (
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
)

// The pod spec is declared once, here and in pod_*.go. A kind that differs edits the result.

var podSpec = sync.OnceValue(func() attr.Fields {
	return withDynamicPolicy(withUnknownPolicy(slices.Concat(podProcesses(), podIdentity(), podNetwork(), podScheduling())))
})

// withUnknownPolicy says which unknown values leave a Pod, a Job or a ReplicationController in place. It draws the line where hashicorp/kubernetes does.
func withUnknownPolicy(spec attr.Fields) attr.Fields {
	spec = spec.Edit(attr.Field.OnceKnown,
		"active_deadline_seconds", "affinity", "dns_config.searches", "os", "security_context.windows_options", "topology_spread_constraint", "volume")
	for _, path := range []string{
		"env.value_from.resource_field_ref.divisor", "lifecycle", "liveness_probe", "readiness_probe", "startup_probe", "volume_device", "volume_mount",
	} {
		spec = spec.Edit(attr.Field.OnceKnown, inContainers(path)...)
	}
	for _, path := range []string{
		"env.value_from.config_map_key_ref.optional", "env.value_from.secret_key_ref.optional",
		"env_from.config_map_ref.optional", "env_from.secret_ref.optional", "port.host_port", "security_context.run_as_non_root",
	} {
		spec = spec.Edit(attr.Field.OnceKnownIfZero, inContainers(path)...)
	}
	return spec.Edit(attr.Field.EvenIfUnknown,
		"affinity.node_affinity."+mustHold+".node_selector_term.match_fields", "affinity.node_affinity."+shouldHold+".preference.match_fields",
		"topology_spread_constraint.match_label_keys", "topology_spread_constraint.min_domains",
		"topology_spread_constraint.node_affinity_policy", "topology_spread_constraint.node_taints_policy",
		"volume.azure_file.secret_namespace", "volume.empty_dir", "volume.ephemeral.volume_claim_template.spec")
}

// withDynamicPolicy lists the blocks whose unknown for_each replaces a Pod, a Job or a ReplicationController, as with hashicorp/kubernetes.
func withDynamicPolicy(spec attr.Fields) attr.Fields {
	for _, path := range []string{
		"lifecycle.post_start", "lifecycle.pre_stop", "liveness_probe", "readiness_probe", "startup_probe",
		"resources", "security_context", "volume_device", "volume_mount",
	} {
		spec = spec.Edit(attr.Field.DynamicReplacesIfSet, inContainers(path)...)
	}
	return spec.Edit(attr.Field.DynamicReplacesIfSet, "affinity", "host_aliases",
		"affinity.node_affinity."+mustHold+".node_selector_term.match_fields", "affinity.node_affinity."+shouldHold+".preference.match_fields")
}

func inContainers(path string) []string {
	return []string{"container." + path, "init_container." + path}
}

func podProcesses() attr.Fields {
	return attr.Fields{
		attr.Blocks("container", "A container that runs for as long as the pod.", containerFields()...).Key("containers").By("name"),
		attr.Blocks("init_container", "A container that runs to its end, in order, before the others start.", containerFields()...).Key("initContainers").By("name"),
		volumesField(),
		attr.Blocks("image_pull_secrets", "A Secret with which images are pulled.", text("name", "The Secret's name.").Required()).By("name").Computed(),
		choice("restart_policy", "When containers are restarted", "Always", "OnFailure", "Never").Default("Always"),
		number("termination_grace_period_seconds", "How long containers get to stop before they are killed.").Default(30).Check(notNegative),
		number("active_deadline_seconds", "How long the pod may run before it is failed.").Check(notNegative),
		attr.Blocks("readiness_gate", "A further condition that must be true for the pod to be ready.",
			text("condition_type", "The condition's type.").Required()).Key("readinessGates").By("condition_type").Computed().Injected(nil),
		boolean("share_process_namespace", "Lets the containers see each other's processes.").Default(false),
		boolean("host_ipc", "Shares the node's IPC namespace.").Key("hostIPC").Default(false),
		boolean("host_pid", "Shares the node's process namespace.").Key("hostPID").Default(false),
		text("runtime_class_name", "The RuntimeClass that runs the containers."),
		attr.Block("os", "The operating system of the containers.", choice("name", "Its name", "linux", "windows").Required()),
	}
}

func podIdentity() attr.Fields {
	return attr.Fields{
		text("service_account_name", "The ServiceAccount that the pod runs as.").Computed(),
		boolean("automount_service_account_token", "Mounts that account's token.").Default(true),
		attr.Block("security_context", "The users, groups and restrictions of all containers.", append(sharedSecurity(),
			attr.Value("fs_group", attr.IntText, "The group that owns the volumes."),
			choice("fs_group_change_policy", "When a volume's ownership is changed", "Always", "OnRootMismatch"),
			attr.Set("supplemental_groups", attr.Int, "Further groups of the processes."),
			attr.Blocks("sysctl", "A kernel parameter.", text("name", "Its name.").Required(), text("value", "Its value.").Required()).Key("sysctls"),
			attr.Block("windows_options", "Settings for Windows.",
				text("gmsa_credential_spec", "The GMSA credential spec itself."),
				text("gmsa_credential_spec_name", "The name of a GMSA credential spec."),
				boolean("host_process", "Runs the containers as processes of the node.").Default(false),
				text("run_as_username", "The user that the containers run as.").Key("runAsUserName")),
		)...).Implied(nil),
	}
}

// sharedSecurity are the settings of a pod that a container may override.
func sharedSecurity() attr.Fields {
	return attr.Fields{
		attr.Value("run_as_user", attr.IntText, "The user id of the processes."),
		attr.Value("run_as_group", attr.IntText, "The group id of the processes."),
		boolean("run_as_non_root", "Refuses to start a process as root.").Exact(),
		attr.Block("se_linux_options", "The SELinux label of the processes.",
			text("user", "The label's user."), text("role", "The label's role."), text("type", "The label's type."), text("level", "The label's level.")),
		attr.Block("seccomp_profile", "The system calls that are allowed.",
			choice("type", "Which profile", "Localhost", "RuntimeDefault", "Unconfined").Default("Unconfined"),
			text("localhost_profile", "The file of a Localhost profile.")),
	}
}

func podNetwork() attr.Fields {
	return attr.Fields{
		boolean("host_network", "Shares the node's network.").Default(false),
		text("hostname", "The host name, if not the pod's name.").Computed(),
		text("subdomain", "The headless Service under which the pod gets a DNS name."),
		attr.Blocks("host_aliases", "A line for /etc/hosts.",
			text("ip", "The address.").Required().Check(attr.IP), attr.List("hostnames", attr.String, "Its names.").Required()).By("ip"),
		choice("dns_policy", "Where names are resolved", "ClusterFirst", "ClusterFirstWithHostNet", "Default", "None").Default("ClusterFirst"),
		attr.Block("dns_config", "Additions to /etc/resolv.conf.",
			attr.List("nameservers", attr.String, "The addresses of name servers.").Check(attr.IP),
			attr.List("searches", attr.String, "The domains to search."),
			attr.Blocks("option", "An option of the resolver.", text("name", "Its name.").Required(), text("value", "Its value.")).Key("options")),
		boolean("enable_service_links", "Tells containers of the namespace's Services, in environment variables.").Default(true),
	}
}

// restartedAt is the annotation by which kubectl rollout restart changes a template.
const restartedAt = "kubectl.kubernetes.io/restartedAt"

func podTemplate(metadata, spec attr.Fields) attr.Field {
	metadata = metadata.Edit(func(f attr.Field) attr.Field { return f.Foreign(restartedAt) }, "annotations")
	return attr.Block("template", "The pods to make.",
		attr.Block("metadata", "The pods' labels and annotations.", metadata...).Required().Implied(nil),
		attr.Block("spec", "What the pods run, and where.", spec...),
	).Required()
}
