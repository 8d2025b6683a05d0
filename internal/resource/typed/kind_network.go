package typed

import (
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
)

const networkingVersion = "networking.k8s.io/v1"

var ingress = &kind{
	types: []string{"ingress_v1"}, apiVersion: networkingVersion, kind: "Ingress",
	doc:      "An Ingress: routes HTTP from outside the cluster to Services.",
	timeouts: timeouts{schema.TimeoutCreate: 20 * time.Minute, schema.TimeoutDelete: 20 * time.Minute},
	fields: func() attr.Fields {
		return attr.Fields{
			attr.Block("spec", "The routes.",
				attr.Value("ingress_class_name", attr.String, "The IngressClass that serves it.").Computed(),
				backendField("default_backend", "Gets the requests that match no rule."),
				ingressRules(),
				ingressTLS(),
			).Required(),
			ingressWait(), ingressStatus(),
		}
	},
	await:  waitIf("wait_for_load_balancer", (*operation).awaitsStatus, readiness),
	lookup: &dataSourceOptions{},
}

func ingressTLS() attr.Field {
	return attr.Blocks("tls", "A certificate.",
		attr.List("hosts", attr.String, "The hosts that it is for."),
		attr.Value("secret_name", attr.String, "The Secret that holds it."))
}

func ingressWait() attr.Field {
	return attr.Value("wait_for_load_balancer", attr.Bool, "Waits until the Ingress has an address.").Steers()
}

func ingressStatus() attr.Field {
	return balancerStatus("hostname", "ip").Follows(func(s attr.Scope) bool {
		waits := s.After["wait_for_load_balancer"]
		return (waits == true || waits == unknown) && s.Before["wait_for_load_balancer"] == false
	})
}

func ingressRules() attr.Field {
	return attr.Blocks("rule", "The routes of one host.",
		attr.Value("host", attr.String, "The host, or all if it is not set."),
		attr.Block("http", "The host's paths.",
			attr.Blocks("path", "One route.",
				attr.Value("path", attr.String, "The path to match."),
				attr.Value("path_type", attr.String, "Exact, Prefix or ImplementationSpecific.").
					Default("ImplementationSpecific").Check(attr.OneOf("Exact", "Prefix", "ImplementationSpecific")),
				backendField("backend", "Gets the requests."),
			).Key("paths").Required()),
	).Key("rules")
}

func backendField(name, doc string) attr.Field {
	return attr.Block(name, doc,
		attr.Block("service", "A Service in the same namespace.",
			attr.Value("name", attr.String, "The Service's name.").Required(),
			attr.Block("port", "Its port, by name or by number.",
				attr.Value("name", attr.String, "The port's name."),
				attr.Value("number", attr.Int, "The port's number."),
			).Required()),
		attr.Block("resource", "Another object in the same namespace.", objectReference(
			attr.Value("api_group", attr.String, "The object's API group.").Required())...))
}

func objectReference(more ...attr.Field) attr.Fields {
	return append(more,
		attr.Value("kind", attr.String, "The object's kind.").Required(),
		attr.Value("name", attr.String, "The object's name.").Required())
}

var ingressClass = &kind{
	types: withV1Alias("ingress_class"), apiVersion: networkingVersion, kind: "IngressClass",
	doc: "An IngressClass: names the controller that serves some Ingresses.",
	fields: func() attr.Fields {
		return attr.Fields{attr.Block("spec", "The controller and its settings.",
			attr.Value("controller", attr.String, "The controller's name, such as example.com/ingress.").Replaces().OnceKnown(),
			attr.Block("parameters", "An object that holds the controller's settings.", objectReference(
				attr.Value("api_group", attr.String, "The object's API group."),
				attr.Value("scope", attr.String, "Cluster or Namespace.").Check(attr.OneOf("Cluster", "Namespace")).Computed(),
				attr.Value("namespace", attr.String, "The object's namespace, if the scope is Namespace."))...),
		).Required()}
	},
}

var networkPolicy = &kind{
	types: withV1Alias("network_policy"), apiVersion: networkingVersion, kind: "NetworkPolicy",
	doc: "A NetworkPolicy: the traffic that some pods may send and receive.",
	fields: func() attr.Fields {
		return attr.Fields{attr.Block("spec", "The pods and their rules.",
			selectorField("pod_selector", "The pods that it governs. An empty block selects all in the namespace.").Required(),
			attr.List("policy_types", attr.String, "Ingress, Egress or both.").Check(attr.OneOf("Ingress", "Egress")).Required(),
			trafficRule("ingress", "from", "Allows incoming traffic."),
			trafficRule("egress", "to", "Allows outgoing traffic."),
		).Required()}
	},
}

func trafficRule(name, peers, doc string) attr.Field {
	return attr.Blocks(name, doc,
		attr.Blocks("ports", "A port or range that is allowed. With none, all are.",
			attr.Value("port", attr.IntOrString, "The port, by number or name."),
			attr.Value("end_port", attr.Int, "The last port of a range."),
			attr.Value("protocol", attr.String, "TCP, UDP or SCTP.").Default("TCP").Check(protocols)),
		attr.Blocks(peers, "A peer that is allowed. With none, all are.",
			attr.Block("ip_block", "Peers by address.",
				attr.Value("cidr", attr.String, "The range of addresses."),
				attr.List("except", attr.String, "Ranges within it that are left out.")),
			selectorField("namespace_selector", "Peers by their namespace's labels."),
			selectorField("pod_selector", "Peers by their own labels.")))
}
