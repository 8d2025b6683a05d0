package tfprotov6

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACompleteProviderBlockTakesNoKubeconfigOrUserFromTheEnvironment(t *testing.T) {
	for _, s := range settings {
		for _, variable := range strings.Fields(s.variables) {
			t.Setenv(variable, "")
		}
	}
	t.Setenv("KUBE_CONFIG_PATH", "ambient")
	t.Setenv("KUBE_TOKEN", "ambient")
	t.Setenv("KUBE_PROXY_URL", "ambient")
	for arguments, want := range map[string][]string{
		"host cluster_ca_certificate client_certificate client_key": {"proxy_url"},
		"host cluster_ca_certificate exec":                          {"proxy_url"},
		"host cluster_ca_certificate":                               {"config_path", "proxy_url", "token"},
		"host token":                                                {"config_path", "proxy_url"},
		"host cluster_ca_certificate token config_context":          {"config_path", "proxy_url"},
		"config_paths":                                              {"proxy_url", "token"},
	} {
		block := map[string]any{}
		for _, name := range strings.Fields(arguments) {
			block[name] = "stated"
		}
		stated, err := statedSettings(attributes{}.with(block))
		require.NoError(t, err)
		maps.DeleteFunc(stated, func(_ string, value any) bool { return value != "ambient" })
		assert.Equal(t, want, slices.Sorted(maps.Keys(stated)), arguments)
	}
}
