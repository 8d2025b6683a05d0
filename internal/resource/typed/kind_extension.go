package typed

import "github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"

// This file has the kinds by which the API server calls other servers.

const admissionVersion = "admissionregistration.k8s.io/v1"

var mutatingWebhooks = &kind{
	types: withV1Alias("mutating_webhook_configuration"), apiVersion: admissionVersion, kind: "MutatingWebhookConfiguration",
	doc: "A MutatingWebhookConfiguration: servers that may change objects as they are written.",
	fields: func() attr.Fields {
		return webhookFields(choice("reinvocation_policy", "Whether it is called again after later webhooks' changes", "Never", "IfNeeded").Default("Never"))
	},
	lookup: &dataSourceOptions{},
}

var validatingWebhooks = &kind{
	types: withV1Alias("validating_webhook_configuration"), apiVersion: admissionVersion, kind: "ValidatingWebhookConfiguration",
	doc:    "A ValidatingWebhookConfiguration: servers that may refuse objects as they are written.",
	fields: func() attr.Fields { return webhookFields() },
}

func webhookFields(more ...attr.Field) attr.Fields {
	names := func(name, doc string) attr.Field { return attr.List(name, attr.String, doc).Required() }
	return attr.Fields{attr.Blocks("webhook", "One server, and what it is asked about.", append(more,
		text("name", "The webhook's name, as a domain of at least three parts.").Required(),
		attr.Block("client_config", "How the server is reached.",
			text("url", "Its https URL, if it has no Service."),
			serviceReference(text("path", "The path to call.")),
			caBundle(),
		).Required(),
		attr.Blocks("rule", "Requests that it is asked about.",
			names("operations", `CREATE, UPDATE, DELETE, CONNECT or "*".`),
			names("api_groups", apiGroupsDoc), names("api_versions", "The resources' versions."), names("resources", resourcesDoc),
			choice("scope", "Which resources", "Cluster", "Namespaced", "*").Default("*"),
		).Key("rules"),
		selectorField("namespace_selector", "Limits it to namespaces with these labels.").Implied(nil),
		selectorField("object_selector", "Limits it to objects with these labels.").Implied(nil),
		attr.List("admission_review_versions", attr.String, `The versions of AdmissionReview that it speaks, such as "v1".`),
		text("side_effects", "None, or NoneOnDryRun if it acts on real requests."),
		choice("failure_policy", "What an error of the server does to the request", "Fail", "Ignore").Default("Fail"),
		choice("match_policy", "Whether other versions of a resource match", "Equivalent", "Exact").Default("Equivalent"),
		number("timeout_seconds", "How long it may take, at most 30.").Default(10),
	)...).Key("webhooks").By("name").Required()}
}

func serviceReference(more ...attr.Field) attr.Field {
	return attr.Block("service", "The Service in front of it.", append(more,
		text("name", "The Service's name.").Required(),
		text("namespace", "The Service's namespace.").Required(),
		number("port", "The Service's port.").Default(443).Check(portNumbers))...)
}

func caBundle() attr.Field {
	return attr.Value("ca_bundle", attr.Bytes, "The PEM of the authorities that sign its certificate. Leave it out for a controller to fill in.").Computed()
}

var apiService = &kind{
	types: withV1Alias("api_service"), apiVersion: "apiregistration.k8s.io/v1", kind: "APIService", names: attr.PathSegment,
	doc: "An APIService: has another server answer for one version of an API group. Its name is VERSION.GROUP.",
	fields: func() attr.Fields {
		return attr.Fields{attr.Block("spec", "The group, and its server.",
			text("group", "The API group.").Required(),
			text("version", "The version.").Required(),
			number("group_priority_minimum", "The group's rank in discovery. Higher comes first.").Required(),
			number("version_priority", "The version's rank in its group.").Required(),
			serviceReference(), caBundle(),
			boolean("insecure_skip_tls_verify", "Trusts any certificate.").Key("insecureSkipTLSVerify").Default(false),
		).Required()}
	},
}
