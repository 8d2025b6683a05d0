package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
)

const examples = "../../examples"

func example(t *testing.T, path ...string) string {
	text, err := os.ReadFile(filepath.Join(append([]string{examples}, path...)...))
	require.NoError(t, err)
	return string(text)
}

func TestQuickstartAppliesWithoutAWarningAndPlansClean(t *testing.T) {
	t.Parallel()
	// It has fixed names, so the CLIs take turns.
	for _, name := range []string{"terraform", "tofu"} {
		s := newScene(t, cli.New(t, name))
		files, err := os.ReadDir(filepath.Join(examples, "quickstart"))
		require.NoError(t, err)
		for _, file := range files {
			if extension := filepath.Ext(file.Name()); extension == ".tf" || extension == ".yaml" {
				s.Write(file.Name(), example(t, "quickstart", file.Name()))
			}
		}
		s.Setenv("TF_VAR_kubeconfig", s.cluster.Kubeconfig)
		s.settles()
		s.outputIs("security_groups", `[["sg-1"]]`)
		s.Destroy()
	}
}

// moduleCall returns the block that calls the module in a folder, with a value for each variable that its text declares.
func moduleCall(folder, text string) string {
	call := fmt.Sprintf("module %q {\nsource = %q\n", folder, "./"+folder)
	for _, variable := range regexp.MustCompile(`(?m)^variable "(\w+)"`).FindAllStringSubmatch(text, -1) {
		call += variable[1] + " = \"some text\"\n"
	}
	return call + "}\n"
}

// hasTwin reports whether a type's page points to that of another, which has the example; see scripts/twins.sh.
func hasTwin(name string, types map[string]json.RawMessage) bool {
	twin := strings.NewReplacer("daemonset", "daemon_set", "_v2beta2_v1", "_v2").Replace(name + "_v1")
	return types[twin] != nil
}

func TestFunctionsResourcesAndDataSourcesEachHaveAValidExample(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		var described struct {
			Providers map[string]struct {
				Resources   map[string]json.RawMessage `json:"resource_schemas"`
				DataSources map[string]json.RawMessage `json:"data_source_schemas"`
				Ephemerals  map[string]json.RawMessage `json:"ephemeral_resource_schemas"`
				Functions   map[string]json.RawMessage `json:"functions"`
			} `json:"provider_schemas"`
		}
		s.Write("providers.tf", example(t, "provider", "provider.tf"))
		require.NoError(t, json.Unmarshal([]byte(s.Run("providers", "schema", "-json").Output), &described))
		requirements, _, _ := strings.Cut(example(t, "provider", "provider.tf"), "provider \"")
		var modules strings.Builder
		for _, provider := range described.Providers {
			for kind, types := range map[string]map[string]json.RawMessage{
				"resource": provider.Resources, "data-source": provider.DataSources, "ephemeral-resource": provider.Ephemerals, "function": provider.Functions,
			} {
				require.NotEmpty(t, types, kind)
				for name := range types {
					if hasTwin(name, types) {
						continue
					}
					text := example(t, kind+"s", name, kind+".tf")
					s.Write(filepath.Join(kind+"-"+name, "main.tf"), requirements+text)
					modules.WriteString(moduleCall(kind+"-"+name, text))
				}
			}
		}
		s.Write("main.tf", modules.String())
		assert.Empty(t, s.Run("validate").Errors)
	})
}
