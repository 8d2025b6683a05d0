package helm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
)

const paper = `{apiVersion: v1, kind: ConfigMap, metadata: {name: paper, annotations: {packed: "{{ .Values.licence | b64enc }}"}}, data: {text: "is {{ .Values.licence }}"}}`

var licences = []string{"first-licence-4711", "other-licence-0815"}

func TestASensitiveValueIsPrintedNowhere(t *testing.T) {
	s := under(t, "terraform", paper, `{{ if .Values.fails }}{{ fail .Values.licence }}{{ end }}`)
	s.Write("chart/templates/NOTES.txt", "Your licence is {{ .Values.licence }}.")
	s.Setenv("TF_LOG_PROVIDER", "trace")
	licensed := func(values, licence string) {
		s.release(values, fmt.Sprintf(`set_sensitive = [{ name = "licence", value = %q }]`, licence))
	}
	licensed("", licences[0])
	printed := []string{s.Apply().Output}
	licensed("fails: true", licences[1])
	printed = append(printed, s.PlanFails().Output)
	licensed("", licences[1])
	printed = append(printed, s.Apply().Output, s.Run("show").Output)
	assert.Equal(t, "is "+licences[1], s.field("configmap/paper", ".data.text"))

	s.Run("state", "rm", address)
	s.Write("import.tf", fmt.Sprintf("import {\nto = %s\nid = \"%s/shop\"\n}\n", address, s.namespace))
	printed = append(printed, s.Apply().Output, s.Destroy().Output)
	assertHidden(t, strings.Join(printed, "\n"), licences...)
}

func TestAWriteOnlyValueIsInNoStateAndChangesOnlyWithItsRevision(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		s := newSite(t, w, paper)
		s.Write("chart/templates/NOTES.txt", "Your licence is {{ .Values.licence }}.")
		s.Write("variables.tf", `variable "licence" { ephemeral = true }`)
		apply := func(value string, revision int, licence string) string {
			s.Setenv("TF_VAR_licence", licence)
			s.release("value: "+value, `set_wo = [{ name = "licence", value = var.licence }]`, fmt.Sprint("set_wo_revision = ", revision))
			output := s.Apply().Output
			assertHidden(t, output+s.state()+s.privateData(), licences...)
			return s.field("configmap/paper", ".data.text")
		}
		assert.Equal(t, "is "+licences[0], apply("one", 1, licences[0]))
		assert.Equal(t, "is "+licences[0], apply("two", 1, licences[1]))
		assert.Equal(t, "is "+licences[1], apply("two", 2, licences[1]))
		s.RequireEmptyPlan()
	})
}

func TestWhatAChartMakesOfAWriteOnlyValueIsInNoState(t *testing.T) {
	s := under(t, "terraform", keptPassword, `{apiVersion: v1, kind: ConfigMap, metadata: {name: parts}, data: {loud: {{ upper .Values.word }},
  inner: {{ (b64dec .Values.blob | fromYaml).licence | default "none" }}, plain: readable}}`)
	s.Write("chart/templates/NOTES.txt", "Say {{ upper .Values.word }}.")
	for revision, value := range []string{"one", "two", "three"} {
		s.release("value: "+value, `set_wo = [{ name = "word", value = "hush-4711" }, { name = "blob", value = base64encode("licence: gold-4712") }]`,
			fmt.Sprint("set_wo_revision = ", max(1, revision)))
		output := s.Apply().Output
		assertHidden(t, output+s.state()+s.privateData(), "HUSH-4711", "gold-4712")
		assert.Contains(t, s.state(), "readable")
		s.RequireEmptyPlan()
	}
	assert.Equal(t, "gold-4712", s.field("configmap/parts", ".data.inner"))
}

func TestAWriteOnlyValueIsInNoStateAfterASwitchHoweverItIsSpelt(t *testing.T) {
	s := under(t, "terraform", `{apiVersion: v1, kind: ConfigMap, metadata: {name: parts}, data: {loud: {{ upper .Values.word }}, short: {{ upper .Values.pin }},
  inner: {{ (b64dec .Values.blob | fromYaml).licence | default "none" }}, plain: readable}}`)
	const writeOnly = `set_wo = [{ name = "word", value = "hush-4711" }, { name = "pin", value = "zq-x" }, { name = "blob", value = base64encode("licence: gold-4712") }]`
	s.use(real3, "")
	s.release("value: one", writeOnly, "set_wo_revision = 1")
	s.Apply()
	s.use(own3, "")
	for _, value := range []string{"one", "two"} {
		s.release("value: "+value, writeOnly, "set_wo_revision = 1")
		assertHidden(t, s.Apply().Output+s.state()+s.privateData(), "HUSH-4711", "gold-4712", "ZQ-X")
		assert.Contains(t, s.state(), "readable")
		s.RequireEmptyPlan()
	}
	assert.Equal(t, "ZQ-X", s.field("configmap/parts", ".data.short"))
}

func TestAWriteOnlyValueIsRefusedAsANameOrAKey(t *testing.T) {
	s := under(t, "terraform", `{apiVersion: v1, kind: ConfigMap, metadata: {name: "of-{{ .Values.name | default "none" }}"}, data: { {{ .Values.key | default "none" }}: a}}`)
	for _, name := range []string{"name", "key"} {
		s.release("", fmt.Sprintf(`set_wo = [{ name = %q, value = lower("HUSH") }]`, name), "set_wo_revision = 1")
		refused := s.ApplyFails().Flat()
		assert.Contains(t, refused, "a map's key of the write-only value "+name)
		assertHidden(t, refused, "hush")
	}
	assert.False(t, s.exists("configmap/settings"))
}

func TestAReplacedReleaseDoesNotPrintWhatItBeginsToHide(t *testing.T) {
	s := under(t, "terraform", paper)
	s.Write("chart/values.yaml", "licence: "+licences[0])
	s.release("")
	s.Apply()
	s.release("", fmt.Sprintf("sensitive_values = [%q]", licences[0]))
	printed := s.PlanFails("-replace=" + address).Output
	s.Run("taint", address)
	printed += s.PlanFails().Output
	s.Run("untaint", address)
	assertHidden(t, printed+s.Apply().Output+s.Apply("-replace="+address).Output, licences[0])
}
