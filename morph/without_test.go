package morph

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnEnvValueIsLeftToTheClusterIfAnythingSuggestsASecret(t *testing.T) {
	for variable, isHidden := range map[[2]string]bool{
		{"DB_PASSWORD", "postgres"}:                          true,
		{"DB_PASSWORD_PROD", "one"}:                          true,
		{"STRIPE_KEY", "one"}:                                true,
		{"sentryDsn", "one"}:                                 true,
		{"DATABASE", "postgres://app:one@db/shop"}:           true,
		{"SLACK", "https://a.test/services/T0/x9Yq27LmPz4w"}: true,
		{"TENANT", "0b7e1c52-9d1f-4a7c-8e55-3f2a9c41d6b0"}:   true,
		{"WORD", "QWERTYuiopASDFghjklZXCVbnm"}:               true,
		{"LOG_LEVEL", "debug"}:                               false,
		{"KEYCLOAK_HOST", "keycloak-0.auth.svc:8443"}:        false,
		{"JAVA_OPTS", "-Xmx1024m -XX:MaxRAMPercentage=75"}:   false,
		{"LIMIT", "10737418240"}:                             false,
		{"AUTH_ENABLED", "true"}:                             false,
		{"TLS_KEY", "/etc/tls/tls.key"}:                      false,
		{"API_KEY", "$(FROM_SECRET)"}:                        false,
		{"API_KEY", ""}:                                      false,
	} {
		pod := func(value string) map[string]any {
			env := []any{map[string]any{"name": variable[0], "value": value}}
			return widget(map[string]any{"containers": []any{map[string]any{"env": env}}})
		}
		want := pod(variable[1])
		if isHidden {
			want = pod(Placeholder)
		}
		assert.Equal(t, want, WithoutCredentials(pod(variable[1])), variable)
	}
}
