package typed

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func containerFields() attr.Fields {
	return slices.Concat(containerProcess(), containerInputs(), containerChecks(), attr.Fields{
		attr.Blocks("port", "A port that the container listens on.",
			number("container_port", "The port's number.").Required().Check(portNumbers),
			text("name", "The name by which Services refer to it."),
			text("protocol", "TCP, UDP or SCTP.").Default("TCP").Check(protocols),
			number("host_port", "The port to open for it on the node.").Check(portNumbers.Or("0")),
			text("host_ip", "The node's address to open it at.").Key("hostIP"),
		).Key("ports").By("container_port", "protocol"),
		attr.Block("resources", "The processor time, memory and the like that the container gets.",
			attr.Map("limits", attr.Quantity, "The most of each resource.").Computed(),
			attr.Map("requests", attr.Quantity, "What is reserved of each resource.").Computed(),
		).Computed(),
		attr.Block("security_context", "The user and restrictions of the container, over those of the pod.", append(sharedSecurity(),
			boolean("allow_privilege_escalation", "Lets a process gain more privileges than its parent.").Default(true),
			boolean("privileged", "Gives the container the privileges of root on the node.").Default(false),
			boolean("read_only_root_filesystem", "Mounts the image read-only.").Default(false),
			attr.Block("capabilities", "Changes to the runtime's Linux capabilities.",
				attr.List("add", attr.String, "The capabilities to add."), attr.List("drop", attr.String, "The capabilities to drop.")),
		)...),
	})
}

func containerProcess() attr.Fields {
	return attr.Fields{
		text("name", "The container's name, which is unique in the pod.").Required(),
		text("image", "The image to run."),
		choice("image_pull_policy", "When the image is pulled; the server chooses by its tag", "Always", "IfNotPresent", "Never").
			Computed().Derived(defaultPullPolicy).Follows(pullPolicyFollowsImage),
		attr.List("command", attr.String, "The program and its first arguments, in place of the image's entry point."),
		attr.List("args", attr.String, "The arguments, in place of the image's."),
		text("working_dir", "The working directory."),
		text("restart_policy", "Always makes an init container a sidecar.").Computed(),
		boolean("stdin", "Keeps standard input open.").Default(false),
		boolean("stdin_once", "Closes standard input after the first session.").Default(false),
		boolean("tty", "Gives the container a terminal.").Default(false),
		text("termination_message_path", "The file in which the container says why it ended.").Default("/dev/termination-log"),
		choice("termination_message_policy", "Where that message comes from", "File", "FallbackToLogsOnError").ServerDefault("File"),
	}
}

func defaultPullPolicy(container map[string]any) any {
	if container["image"] == unknown {
		return unknown
	}
	return kinds.DefaultPullPolicy(payload.Text(container, "image"))
}

// pullPolicyFollowsImage reports whether the pull policy is the server's default for the old image, but not for the new
// image.
func pullPolicyFollowsImage(container attr.Scope) bool {
	policy := container.Before["image_pull_policy"]
	return policy == defaultPullPolicy(container.Before) && policy != defaultPullPolicy(container.After)
}

func containerInputs() attr.Fields {
	whole := func(name, kind string) attr.Field {
		return attr.Block(name, "A "+kind+".", text("name", "Its name.").Required(), mayBeMissing())
	}
	return attr.Fields{
		envVariables(),
		attr.Blocks("env_from", "Makes a variable of each key of an object.",
			text("prefix", "Goes before each key."), whole("config_map_ref", "ConfigMap"), whole("secret_ref", "Secret"),
		).By("config_map_ref.name", "secret_ref.name").Injected(nil),
		attr.Blocks("volume_mount", "Mounts one of the pod's volumes.",
			text("name", "The volume's name.").Required(),
			text("mount_path", "Where it is mounted.").Required(),
			readOnly().Default(false),
			text("sub_path", "The part of the volume to mount."),
			text("sub_path_expr", "Like sub_path, with $(VARIABLE) expanded."),
			choice("mount_propagation", "Which later mounts are shared with the node", "None", "HostToContainer", "Bidirectional").Default("None"),
		).Key("volumeMounts").By("mount_path"),
		attr.Blocks("volume_device", "Offers a PVC as a block device.",
			text("name", "The volume's name.").Required(), text("device_path", "Where the device appears.").Required(),
		).Key("volumeDevices").By("device_path"),
	}
}

func mayBeMissing() attr.Field { return boolean("optional", "Lets the pod start without it.") }

func envVariables() attr.Field {
	key := func(name, kind string) attr.Field {
		return attr.Block(name, "A key of a "+kind+".", text("name", "The "+kind+"'s name."), text("key", "The key."), mayBeMissing())
	}
	return attr.Blocks("env", "An environment variable.",
		text("name", "Its name.").Required(),
		text("value", "Its value, in which $(VARIABLE) is expanded."),
		attr.Block("value_from", "Where its value comes from instead.",
			key("config_map_key_ref", "ConfigMap"), key("secret_key_ref", "Secret"), fieldRef(), resourceFieldRef()),
	).By("name")
}

func fieldRef() attr.Field {
	return attr.Block("field_ref", "A field of the pod.",
		text("field_path", "The field, such as metadata.name."), text("api_version", "The version that the path is written for.").Default("v1"))
}

func resourceFieldRef() attr.Field {
	return attr.Block("resource_field_ref", "A limit or request of a container.",
		text("resource", "Which one, such as limits.cpu.").Required(),
		text("container_name", "The container."),
		attr.Value("divisor", attr.Divisor, "The unit of the result.").Default("1"))
}

func containerChecks() attr.Fields {
	probe := func(name, doc string) attr.Field {
		return attr.Block(name, doc, append(handlerFields(),
			attr.Block("grpc", "Calls the gRPC health service.",
				number("port", "The port's number.").Required().Check(portNumbers), text("service", "The service to ask about.")).Repeatable(),
			number("initial_delay_seconds", "The time before the first try.").Check(notNegative),
			number("period_seconds", "The time between tries.").Default(10).Check(positive),
			number("timeout_seconds", "How long one try may take.").Default(1).Check(positive),
			number("success_threshold", "How many tries in a row must succeed.").Default(1).Check(positive),
			number("failure_threshold", "How many tries in a row must fail.").Default(3).Check(positive),
		)...)
	}
	return attr.Fields{
		probe("startup_probe", "Holds back the other probes until it succeeds."),
		probe("readiness_probe", "Keeps traffic away while it fails."),
		probe("liveness_probe", "Restarts the container when it fails."),
		attr.Block("lifecycle", "What is done as the container starts and stops.",
			attr.Block("post_start", "Done once it has started.", handlerFields()...).Repeatable(),
			attr.Block("pre_stop", "Done before it is stopped.", handlerFields()...).Repeatable()),
	}
}

// handlerFields are what a probe or a hook may do.
func handlerFields() attr.Fields {
	port := attr.Value("port", attr.IntOrString, "The port, by number or name.")
	return attr.Fields{
		attr.Block("exec", "Runs a program in the container.", attr.List("command", attr.String, "The program and its arguments.")),
		attr.Block("http_get", "Makes an HTTP request.",
			port,
			text("path", "The path to ask for.").ServerDefault("/"),
			text("host", "The host, if not the pod."),
			choice("scheme", "The protocol", "HTTP", "HTTPS").Default("HTTP"),
			attr.Blocks("http_header", "A header of the request.", text("name", "Its name."), text("value", "Its value.").SendsZero()).Key("httpHeaders")),
		attr.Block("tcp_socket", "Opens a connection.", port.Required()).Repeatable(),
	}
}
