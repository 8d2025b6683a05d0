package manual

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

var (
	// fileComment is the first line of an example that is not part of a module's .tf files.
	fileComment   = regexp.MustCompile(`\A# (\S+\.tftest\.hcl|\S+\.tfquery\.hcl|\.terraformrc)\n`)
	providerBlock = regexp.MustCompile(`(?m)^provider "(\w+)"`)
)

// providerUses has a block that uses each provider, since validate passes over a provider block that nothing uses.
var providerUses = map[string]string{
	"kubernetes": `data "kubernetes_server_version" "use" {}` + "\n",
	"helm":       "data \"helm_template\" \"use\" {\nname = \"use\"\nchart = \"chart\"\n}\n",
}

// notApplied says why a page's first example is not applied. That of every other page is.
var notApplied = map[string]string{
	"README":          "it needs cert-manager's install file and its running webhook",
	"bootstrap":       "it needs a cloud; the e2e tests run examples/bootstrap with a stand-in",
	"migration":       "it needs an earlier state; the e2e tests have moves and imports",
	"query":           "it is a query, which is run as one",
	"recovery":        "it needs the id of a cluster that objects have moved to",
	"switching":       "it is a CLI configuration, which is loaded as one",
	"teams":           "it is a CLI configuration, which is loaded as one",
	"testing":         "it is a test file, which is run as one",
	"troubleshooting": "it has no example",
}

func TestEveryExampleIsValid(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"terraform", "tofu"} {
		w := newWorkspace(t, program)
		writeFixtures(t, w, ".", exampleNamespace)
		for page, examples := range readExamples(t) {
			writePage(t, w, page, examples)
		}
		result := w.Run("validate")
		assert.Zero(t, result.ExitCode, "%s: %q", program, result.Errors)
		for _, warning := range result.Warnings {
			// The in-cluster example gets this warning only because it is in a child module here.
			assert.Contains(t, warning, "Redundant empty provider block", program)
		}
	}
}

// writePage writes a page's examples as one module, less those that need a module of their own or the root.
func writePage(t *testing.T, w *cli.Workspace, page string, examples []string) {
	t.Helper()
	var together []string
	for i, example := range examples {
		name := fmt.Sprintf("%s-%d", page, i)
		provider := providerBlock.FindStringSubmatch(example)
		switch {
		case fileComment.MatchString(example):
			// TestExamplesOfOtherFileTypesRun has it.
		case strings.HasPrefix(example, "import {"):
			w.Write(name+".tf", example)
		case provider != nil:
			require.Contains(t, providerUses, provider[1])
			writeModule(t, w, name, example+providerUses[provider[1]], exampleNamespace)
		default:
			together = append(together, example)
		}
	}
	writeModule(t, w, page, strings.Join(together, "\n"), exampleNamespace)
}

func TestEachGuidesFirstExampleAppliesAndThenPlansNoChange(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "terraform")
	pages := readExamples(t)
	for page := range notApplied {
		require.Contains(t, pages, page)
		delete(pages, page)
	}
	for page, examples := range pages {
		require.NotEmpty(t, examples, "%s has no example", page)
		if providerBlock.MatchString(examples[0]) {
			require.Contains(t, examples[0], exampleKubeconfig, "%s would connect to another cluster than the test's", page)
		}
		writeModule(t, w, page, examples[0], newNamespace(t))
	}
	// The examples' waits overlap.
	w.Apply("-parallelism=30")
	w.RequireEmptyPlan()
}

func TestThePlanOnlyAccountPlansAndCannotApply(t *testing.T) {
	t.Parallel()
	w, namespace, examples := newWorkspace(t, "terraform"), newNamespace(t), readExamples(t)
	// The account may not read Roles, so its own is applied from another root.
	role := newWorkspace(t, "terraform")
	writeModule(t, role, "role", examples["rbac"][0], namespace)
	role.Apply()
	configuration := examples["manifests"][0] + examples["secrets"][0] + examples["helm"][0]
	writeModule(t, w, "app", configuration, namespace)
	w.Apply()

	w.Setenv("KUBE_TOKEN", testcluster.Shared(t).ServiceAccountToken(t, namespace, "planner"))
	assert.Empty(t, w.RequireEmptyPlan().Warnings)

	writeModule(t, w, "app", strings.NewReplacer("hello", "welcome", "nginx:1.27", "nginx:1.28").Replace(configuration), namespace)
	result := w.ApplyFails()
	assert.Contains(t, result.Flat(), "0 to add, 2 to change, 0 to destroy")
	assert.Contains(t, result.Flat(), "Warning: The release may recreate 1 object")
	assert.Contains(t, result.Flat(), "Error: Permission denied")
}

func TestExamplesOfOtherFileTypesRun(t *testing.T) {
	t.Parallel()
	for page, examples := range readExamples(t) {
		for _, example := range examples {
			comment := fileComment.FindStringSubmatch(example)
			if comment == nil {
				continue
			}
			t.Run(page, func(t *testing.T) {
				switch name := comment[1]; {
				case strings.HasSuffix(name, ".tftest.hcl"):
					runModuleTest(t, name, example)
				case strings.HasSuffix(name, ".tfquery.hcl"):
					runQuery(t, name, example)
				default:
					loadCLIConfiguration(t, example)
				}
			})
		}
	}
}

func runModuleTest(t *testing.T, name, example string) {
	w := cli.NewEmpty(t, "terraform")
	w.Write("main.tf", readFile(t, repository, "examples/module-test/main.tf"))
	w.Write(name, example)
	assert.Contains(t, w.Run("test").Output, "1 passed, 0 failed")
}

func runQuery(t *testing.T, name, example string) {
	w, cluster := cli.New(t, "terraform"), testcluster.Shared(t)
	namespace := cluster.Namespace(t)
	cluster.Apply(t, "kubectl", strings.ReplaceAll(readFile(t, "testdata/web.yaml"), exampleNamespace, namespace))
	w.Write(name, strings.ReplaceAll(example, exampleNamespace, namespace))
	result := w.Run("query")
	assert.Zero(t, result.ExitCode)
	assert.Contains(t, result.Output, "name=web")
}

// loadCLIConfiguration has the CLI parse the example. The root needs no provider, so nothing is installed or dialled.
func loadCLIConfiguration(t *testing.T, example string) {
	w := cli.NewEmpty(t, "terraform")
	w.Setenv("TF_CLI_CONFIG_FILE", w.Write("example.tfrc", example))
	result := w.Run("version")
	assert.Zero(t, result.ExitCode)
	// The CLI prints a configuration's errors, and then continues without it.
	assert.NotContains(t, result.Output, "problems with the CLI configuration")
}
