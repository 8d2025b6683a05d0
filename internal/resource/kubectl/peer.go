package kubectl

import (
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// AttributesForPeer returns a kubectl_manifest's stored attributes with yaml_body_parsed as the peers would print it.
// They hide less, and would otherwise plan an update.
func AttributesForPeer(attributes map[string]any) (map[string]any, error) {
	a := Arguments{YAML: payload.Text(attributes, "yaml_body"), OverrideNamespace: payload.Text(attributes, "override_namespace")}
	for _, dotted := range payload.List(attributes, "sensitive_fields") {
		a.SensitiveFields = append(a.SensitiveFields, payload.Text(dotted))
	}
	manifest, err := a.manifest()
	if err != nil {
		return nil, err
	}
	if payload.Text(attributes, "pending") != "" {
		// A fingerprint that differs makes the peers apply the manifest again.
		attributes = payload.With(attributes, "", "yaml_incluster")
	}
	return payload.With(attributes, write(a.maskedAsByPeers(manifest)), "yaml_body_parsed"), nil
}
