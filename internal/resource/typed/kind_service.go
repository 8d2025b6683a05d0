package typed

import (
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
)

var service = &kind{
	types: withV1Alias("service"), apiVersion: "v1", kind: "Service", version: 1, names: attr.DNSLabel,
	doc:      "A Service: one address for a set of pods.",
	timeouts: timeouts{schema.TimeoutCreate: 10 * time.Minute},
	fields: func() attr.Fields {
		return attr.Fields{
			attr.Block("spec", "What the Service exposes, and how.", append(serviceAddresses(), serviceRouting()...)...).Required(),
			attr.Value("wait_for_load_balancer", attr.Bool, "Waits until a new LoadBalancer has an address.").Default(true).Steers(),
			balancerStatus("hostname", "ip", "ip_mode").Follows(func(s attr.Scope) bool { return changesTypeToOrFrom("LoadBalancer", s.In("spec")) }),
		}
	},
	await:  waitIf("wait_for_load_balancer", (*operation).awaitsStatus, readiness),
	lookup: &dataSourceOptions{},
}

var (
	portNumbers     = attr.Between(1, 65535)
	protocols       = attr.OneOf("TCP", "UDP", "SCTP")
	trafficPolicies = attr.OneOf("Cluster", "Local")
)

// changesTypeToOrFrom reports whether a Service may get or lose that type.
func changesTypeToOrFrom(serviceType string, spec attr.Scope) bool {
	return spec.Changed("type") && slices.ContainsFunc([]any{spec.Before["type"], spec.After["type"]}, func(t any) bool { return t == serviceType || t == unknown })
}

func gainsOrLosesAddress(spec attr.Scope) bool { return changesTypeToOrFrom("ExternalName", spec) }

func gainsOrLosesNodePorts(spec attr.Scope) bool {
	return changesTypeToOrFrom("NodePort", spec) || changesTypeToOrFrom("LoadBalancer", spec)
}

func serviceAddresses() attr.Fields {
	isBalancer := func(spec map[string]any) bool { return spec["type"] == "LoadBalancer" }
	changesFamilies := func(spec attr.Scope) bool { return gainsOrLosesAddress(spec) || spec.Changed("ip_family_policy") }
	// An ExternalName Service has no address to keep.
	hasAddress := func(spec map[string]any) bool { return spec["type"] != "ExternalName" }
	return attr.Fields{
		attr.Value("type", attr.String, "ClusterIP, NodePort, LoadBalancer or ExternalName.").
			Default("ClusterIP").Check(attr.OneOf("ClusterIP", "NodePort", "LoadBalancer", "ExternalName")),
		attr.Value("ip_family_policy", attr.String, "SingleStack, PreferDualStack or RequireDualStack.").
			Check(attr.OneOf("SingleStack", "PreferDualStack", "RequireDualStack")).Computed().Ordinarily("SingleStack").Follows(gainsOrLosesAddress),
		attr.List("ip_families", attr.String, "IPv4, IPv6 or both.").Check(attr.OneOf("IPv4", "IPv6")).Assigned().Follows(changesFamilies),
		attr.Value("cluster_ip", attr.String, "The address in the cluster, or None for a headless Service. Changing it in a resource forces replacement.").
			Key("clusterIP").Check(attr.Check(attr.IP).Or("None")).Assigned("None").Follows(gainsOrLosesAddress).ReplacesIf(hasAddress),
		attr.List("cluster_ips", attr.String, "The address in each IP family. Changing it in a resource forces replacement.").
			Key("clusterIPs").Check(attr.Check(attr.IP).Or("None")).Assigned().Follows(changesFamilies).ReplacesIf(hasAddress),
		attr.Set("external_ips", attr.String, "Further addresses at which nodes accept its traffic.").Key("externalIPs").Check(attr.IP),
		attr.Value("external_name", attr.String, "The host that an ExternalName Service stands for."),
		attr.Value("allocate_load_balancer_node_ports", attr.Bool, "Gives a LoadBalancer node ports.").Default(true).OnlyIf(isBalancer),
		attr.Value("load_balancer_class", attr.String, "The implementation that serves a LoadBalancer. Changing it in a resource of that type forces replacement.").
			Computed().Follows(changeOf("type")).ReplacesIf(isBalancer),
		attr.Value("load_balancer_ip", attr.String, "The address to ask of the load balancer.").Key("loadBalancerIP").Check(attr.IP),
		attr.Set("load_balancer_source_ranges", attr.String, "The clients that the load balancer admits.").Check(attr.CIDR),
	}
}

func serviceRouting() attr.Fields {
	return attr.Fields{
		labelsField("selector", "The labels of the pods that get the traffic."),
		attr.Blocks("port", "A port to expose.",
			attr.Value("name", attr.String, "Needed if there are several ports."),
			attr.Value("port", attr.Int, "The Service's port.").Check(portNumbers).Required(),
			attr.Value("protocol", attr.String, "TCP, UDP or SCTP.").Default("TCP").Check(protocols),
			attr.Value("app_protocol", attr.String, "A hint at the application's protocol."),
			attr.Value("target_port", attr.IntOrString, "The pods' port, by number or name.").Computed().Follows(targetFollowsPort),
			attr.Value("node_port", attr.Int, "The port on each node.").Check(portNumbers.Or("0")).
				Assigned().Follows(func(port attr.Scope) bool { return gainsOrLosesNodePorts(*port.Outer) }),
		).Key("ports").By("name").By("port", "protocol"),
		attr.Value("external_traffic_policy", attr.String, "Local keeps outside traffic on the node it reached.").
			Check(trafficPolicies).Computed().Ordinarily("Cluster").Follows(changeOf("type")),
		attr.Value("health_check_node_port", attr.Int, "Where a load balancer asks whether a node has pods. Changing it in a resource forces replacement.").
			Assigned().Follows(changeOf("type", "external_traffic_policy")).ReplacesIf(hasHealthCheck),
		attr.Value("internal_traffic_policy", attr.String, "Local keeps a pod's traffic on its node.").
			Check(trafficPolicies).Computed().Ordinarily("Cluster").Follows(gainsOrLosesAddress),
		attr.Value("publish_not_ready_addresses", attr.Bool, "Also routes to pods that are not ready.").Default(false),
		attr.Value("session_affinity", attr.String, "ClientIP keeps a client with one pod.").Default("None").Check(attr.OneOf("ClientIP", "None")),
		attr.Block("session_affinity_config", "Tunes session_affinity.",
			attr.Block("client_ip", "Tunes ClientIP affinity.",
				attr.Value("timeout_seconds", attr.Int, "How long it lasts.").Check(attr.Between(1, 86400).Or("0")).Computed(),
			).Key("clientIP").Computed(),
		).Computed().Follows(changeOf("session_affinity")),
	}
}

func hasHealthCheck(spec map[string]any) bool {
	return attr.Digits(spec["health_check_node_port"]) != ""
}

// targetFollowsPort reports whether the port changes and target_port equals the old port, which is the server's
// default.
func targetFollowsPort(port attr.Scope) bool {
	return port.Changed("port") && port.Before["target_port"] == attr.Digits(port.Before["port"])
}

func balancerStatus(address ...string) attr.Field {
	return attr.Block("status", "The load balancer's addresses.",
		attr.Block("load_balancer", "", attr.Blocks("ingress", "", readOnlyStrings(address...)...))).ReadOnly()
}
