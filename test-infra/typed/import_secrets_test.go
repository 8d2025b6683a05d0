package typed_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
)

// Every credential of these tests begins with "hush". The Job and the ConfigMap can change only by a replacement.
const objectsWithCredentials = `
apiVersion: batch/v1
kind: Job
metadata: {name: it}
spec:
  parallelism: 0
  template:
    spec:
      restartPolicy: Never
      containers:
      - {name: main, image: "example.test/app:1", args: [--token, hush-flag], env: [{name: DB_PASSWORD, value: hush-job}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: it}
immutable: true
data: {level: info, url: "postgres://app:hush-url@db/shop"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: it}
spec:
  replicas: 0
  selector: {matchLabels: {app: it}}
  template:
    metadata: {labels: {app: it}}
    spec:
      containers:
      - name: main
        image: "example.test/app:1"
        env: [{name: DB_PASSWORD, value: hush-first}, {name: STRIPE_KEY, value: hush-second}, {name: LEVEL, value: info}]
`

func (s site) createObjectsWithCredentials() {
	s.kubectl("create", "--filename", s.Write("objects.yaml", objectsWithCredentials))
}

func (s site) importBlocks(typeNames ...string) {
	var blocks strings.Builder
	for _, typeName := range typeNames {
		fmt.Fprintf(&blocks, "import {\nto = kubernetes_%s.it\nid = \"%s/it\"\n}\n", typeName, s.namespace)
	}
	s.Write("imports.tf", blocks.String())
}

// envBlocks writes a block for each name, which is followed by the value's expression.
func envBlocks(namesAndValues ...string) string {
	var blocks strings.Builder
	for i := 0; i < len(namesAndValues); i += 2 {
		fmt.Fprintf(&blocks, "env {\nname = %q\nvalue = %s\n}\n", namesAndValues[i], namesAndValues[i+1])
	}
	return blocks.String()
}

func deploymentWithEnv(env, rest string) string {
	return resource("deployment_v1", "it", "", `spec {
replicas = 0
selector { match_labels = { app = "it" } }
template {
metadata { labels = { app = "it" } }
spec {
container {
name  = "main"
image = "example.test/app:1"
`+env+"}\n}\n}\n}\n"+rest)
}

func jobWithCredentials(token, password string) string {
	return resource("job_v1", "it", "", `wait_for_completion = false
spec {
parallelism = 0
template {
metadata {}
spec {
container {
name  = "main"
image = "example.test/app:1"
args  = ["--token", `+token+"]\n"+envBlocks("DB_PASSWORD", password)+"}\n}\n}\n}")
}

const deploymentEnv = ".spec.template.spec.containers[0].env[*].value"

func TestAnImportPrintsNoCredentialThatTheConfigurationLacks(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		s := newSite(t, w)
		s.createObjectsWithCredentials()
		s.importBlocks("deployment_v1", "job_v1", "config_map_v1")
		s.configure(deploymentWithEnv(envBlocks("DB_PASSWORD", `"other"`, "LEVEL", `"info"`), "") +
			jobWithCredentials(`"other"`, `"other"`) +
			resource("config_map_v1", "it", "", "immutable = true\ndata = { level = \"info\" }"))

		assert.Equal(t, map[string]string{
			"kubernetes_deployment_v1.it": "update", "kubernetes_job_v1.it": "delete,create", "kubernetes_config_map_v1.it": "delete,create",
		}, s.PlannedActions())
		applied := s.Apply()
		assert.NotContains(t, applied.Output, "hush")
		assert.Empty(t, applied.Warnings)
		assert.Equal(t, "other info", s.field("deployment/it", deploymentEnv))
		s.RequireEmptyPlan()
	})
}

func TestAnImportPrintsNoEnvValueWhateverItsName(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		s := newSite(t, w)
		s.createObjectsWithCredentials()
		s.kubectl("set", "env", "deployment/it", "WORD=hush-word")
		s.importBlocks("deployment_v1")
		s.configure(deploymentWithEnv(envBlocks("LEVEL", `"info"`), ""))
		assert.NotContains(t, s.Apply().Output, "hush")
		assert.Equal(t, "info", s.field("deployment/it", deploymentEnv))
	})
}

func TestAnImportWithTheLiveCredentialsChangesNoObject(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		s := newSite(t, w)
		s.createObjectsWithCredentials()
		versions := func() string {
			return s.kubectl("get", "deployment/it", "job/it", "configmap/it", "--output", "jsonpath={.items[*].metadata['uid', 'generation']}") +
				s.field("configmap/it", ".metadata.resourceVersion")
		}
		before := versions()
		s.importBlocks("deployment_v1", "job_v1", "config_map_v1")
		ignored := "lifecycle { ignore_changes = [spec[0].template[0].spec[0].container[0].env[1].value] }"
		s.configure(deploymentWithEnv(envBlocks("DB_PASSWORD", `sensitive("hush-first")`, "STRIPE_KEY", `"initial"`, "LEVEL", `"info"`), ignored) +
			jobWithCredentials(`sensitive("hush-flag")`, `sensitive("hush-job")`) +
			resource("config_map_v1", "it", "", "immutable = true\ndata = { level = \"info\", url = sensitive(\"postgres://app:hush-url@db/shop\") }") +
			"output \"url\" {\nvalue = kubernetes_config_map_v1.it.data.url\nsensitive = true\n}\n")

		applied := s.Apply()
		assert.NotContains(t, applied.Output, "hush")
		assert.NotContains(t, applied.Output, "known after apply")
		assert.Contains(t, applied.Flat(), "The cluster already has the configured values")
		assert.Equal(t, before, versions())
		assert.Equal(t, "hush-first hush-second info", s.field("deployment/it", deploymentEnv))
		assert.Equal(t, "postgres://app:hush-url@db/shop", s.Output("url"))
		s.RequireEmptyPlan()
	})
}

func TestGeneratedConfigurationLeavesCredentialsToTheCluster(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.createObjectsWithCredentials()
	s.configure("")
	s.importBlocks("deployment_v1", "job_v1", "config_map_v1")
	assert.NotContains(t, s.Plan("-generate-config-out=generated.tf").Output, "hush")
	generated, err := os.ReadFile(filepath.Join(s.Dir, "generated.tf"))
	require.NoError(t, err)
	assert.NotContains(t, string(generated), "hush")
	assert.Contains(t, s.Apply().Output, "3 imported, 0 added, 0 changed, 0 destroyed")
	s.RequireEmptyPlan()

	uid := s.field("job/it", ".metadata.uid")
	requireErrors(t, s.ApplyFails("-replace=kubernetes_job_v1.it"), `placeholder instead of a value at: .*args\[1\] .*env\[0\].value`)
	assert.Equal(t, uid, s.field("job/it", ".metadata.uid"))

	// The second variable moves into the place of the first, and keeps its own value.
	placeholder := strconv.Quote(morph.Placeholder)
	s.Write("generated.tf", "")
	s.Write("imports.tf", "")
	s.configure(deploymentWithEnv(envBlocks("STRIPE_KEY", placeholder, "LEVEL", `"debug"`), ""))
	assert.NotContains(t, s.Apply().Output, "hush")
	assert.Equal(t, "hush-second debug", s.field("deployment/it", deploymentEnv))
	s.RequireEmptyPlan()

	s.configure(deploymentWithEnv(envBlocks("STRIPE_KEY", placeholder, "LEVEL", placeholder), ""))
	requireErrors(t, s.PlanFails(), `Deployment \S+/it has a placeholder instead of a value`)
}

func TestAQueryWritesNoCredential(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "terraform"))
	s.createObjectsWithCredentials()
	s.configure("")
	s.Write("find.tfquery.hcl", fmt.Sprintf("list \"kubernetes_deployment_v1\" \"found\" {\nprovider = kubernetes\nconfig { namespace = %q }\n}\n", s.namespace))
	found := s.Run("query", "-generate-config-out=generated.tf")
	require.Zero(t, found.ExitCode)
	generated, err := os.ReadFile(filepath.Join(s.Dir, "generated.tf"))
	require.NoError(t, err)
	assert.Contains(t, string(generated), `"info"`)

	// The update only stores LEVEL's value, which the import has hidden.
	applied := s.Apply()
	assert.NotContains(t, found.Output+string(generated)+applied.Output, "hush")
	assert.Contains(t, applied.Output, "1 imported, 0 added, 1 changed, 0 destroyed")
	assert.Equal(t, "1", s.field("deployment/it", ".metadata.generation"))
	s.RequireEmptyPlan()
	assert.Equal(t, "hush-first hush-second info", s.field("deployment/it", deploymentEnv))
}
