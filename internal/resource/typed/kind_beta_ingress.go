package typed

import (
	"encoding/json"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// betaIngress has the arguments of an API version that is gone, and works through the one that is served.
var betaIngress = &kind{
	types: []string{"ingress"}, apiVersion: networkingVersion, kind: "Ingress", version: 1,
	doc:      "An Ingress, with the arguments of extensions/v1beta1. kubernetes_ingress_v1 has today's.",
	timeouts: ingress.timeouts,
	fields: func() attr.Fields {
		return attr.Fields{
			attr.Block("spec", "The routes.",
				text("ingress_class_name", "The IngressClass that serves it.").Computed(),
				betaBackend("Gets the requests that match no rule.").Key("defaultBackend"),
				attr.Blocks("rule", "The routes of one host.",
					text("host", "The host, or all if it is not set."),
					attr.Block("http", "The host's paths.",
						attr.Blocks("path", "One route.", text("path", "The path to match."), betaBackend("Gets the requests.")).
							Key("paths").Required().Converted(withPathType)),
				).Key("rules"),
				ingressTLS(),
			).Required(),
			ingressWait(), ingressStatus(),
		}
	},
	await:  ingress.await,
	lookup: &dataSourceOptions{},
}

// withPathType adds the pathType that networking.k8s.io/v1 requires and that the beta API implied.
var withPathType = attr.Conversion{
	Send: func(path map[string]any) map[string]any {
		return payload.With(path, "ImplementationSpecific", "pathType")
	},
	Show: func(live, _ map[string]any) map[string]any { return live },
}

func betaBackend(doc string) attr.Field {
	return attr.Block("backend", doc,
		text("service_name", "A Service in the same namespace."),
		attr.Value("service_port", attr.IntOrString, "Its port, by number or name.").Sticky(),
	).Converted(attr.Conversion{Send: sendBetaBackend, Show: showBetaBackend})
}

func sendBetaBackend(backend map[string]any) map[string]any {
	by := "name"
	if _, isNumber := backend["servicePort"].(json.Number); isNumber {
		by = "number"
	}
	return map[string]any{"service": map[string]any{"name": payload.Text(backend, "serviceName"), "port": map[string]any{by: backend["servicePort"]}}}
}

func showBetaBackend(live, _ map[string]any) map[string]any {
	port := payload.Object(live, "service", "port")
	return map[string]any{"serviceName": payload.At(live, "service", "name"), "servicePort": payload.Text(port, "name") + payload.Text(port, "number")}
}
