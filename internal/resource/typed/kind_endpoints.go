package typed

import "github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"

var endpoints = &kind{
	types: withV1Alias("endpoints"), apiVersion: "v1", kind: "Endpoints",
	doc: "An Endpoints object: the addresses behind the Service of the same name, if that has no selector.",
	fields: func() attr.Fields {
		address := attr.Fields{
			text("ip", "The address.").Required(), text("hostname", "Its host name.").Default(""), text("node_name", "The node that it is on.").Default(""),
		}
		return attr.Fields{attr.BlockSet("subset", "Addresses that have the same ports.",
			attr.BlockSet("address", "An address that is ready.", address...).Key("addresses"),
			attr.BlockSet("not_ready_address", "An address that is not ready.", address...).Key("notReadyAddresses"),
			attr.BlockSet("port", "A port.",
				number("port", "Its number.").Required(), text("name", "The name of the Service's port.").Default(""), portProtocol()).Key("ports"),
		).Key("subsets")}
	},
	lookup: &dataSourceOptions{allSettable: true},
}

func portProtocol() attr.Field {
	return text("protocol", "TCP, UDP or SCTP.").Default("TCP").Check(protocols)
}

var endpointSlice = &kind{
	types: []string{"endpoint_slice_v1"}, apiVersion: "discovery.k8s.io/v1", kind: "EndpointSlice",
	doc: "An EndpointSlice: some of the addresses behind the Service that its label kubernetes.io/service-name names.",
	fields: func() attr.Fields {
		return attr.Fields{
			choice("address_type", "The sort of all its addresses", "IPv4", "IPv6", "FQDN").Required().Replaces(),
			attr.Blocks("endpoint", "One backend.",
				attr.List("addresses", attr.String, "Its addresses.").Required(),
				text("hostname", "Its host name."), text("node_name", "The node that it is on."), text("zone", "The zone that it is in."),
				attr.Block("condition", "Its state. One that is not told counts as ready.",
					boolean("ready", "It takes new traffic.").Exact(),
					boolean("serving", "It answers, even while it is stopping.").Exact(),
					boolean("terminating", "It is stopping."),
				).Key("conditions").Implied(nil),
				attr.Block("target_ref", "The object behind it, such as a pod.",
					text("name", "Its name.").Required(), text("namespace", "Its namespace.").Default(defaultNamespace),
					text("uid", "Its uid."), text("resource_version", "Its version."), text("field_path", "The part of it that is meant.")),
			).Key("endpoints").Required(),
			attr.Blocks("port", "A port of every backend.",
				attr.Value("port", attr.IntText, "Its number.").Required(),
				text("name", "The name of the Service's port."), portProtocol(),
				text("app_protocol", "A hint at the application's protocol.").Required(),
			).Key("ports").Required(),
		}
	},
	lookup: &dataSourceOptions{settable: []string{"generate_name"}},
}
