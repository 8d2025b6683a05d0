package scalars_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/scalars"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
)

func read(t *testing.T, text string) yamldoc.Document {
	documents, err := yamldoc.ReadAsWritten(text)
	require.NoError(t, err)
	return documents[0]
}

func TestAValueKeepsItsSpellingWhereAStringIsDue(t *testing.T) {
	pod := read(t, `{apiVersion: v1, kind: Pod, metadata: {labels: {version: 1.10, blank: }}, spec: {
  hostNetwork: yes, affinity: , tolerations: [{value: NO}], volumes: [{secret: {defaultMode: 0400}}], containers: [{args: [012, 8080, null], volumeMounts: [{subPath: 1.10}], resources: {limits: {cpu: 0.50}}}]}}`)
	text, err := json.Marshal(scalars.WithKnownTexts(pod))
	require.NoError(t, err)
	assert.JSONEq(t, `{"apiVersion": "v1", "kind": "Pod", "metadata": {"labels": {"version": "1.10", "blank": ""}}, "spec": {
		"hostNetwork": true, "affinity": null, "tolerations": [{"value": "NO"}], "volumes": [{"secret": {"defaultMode": 256}}],
		"containers": [{"args": ["012", 8080, ""], "volumeMounts": [{"subPath": "1.10"}], "resources": {"limits": {"cpu": 0.5}}}]}}`, string(text))
	assert.NoError(t, scalars.CheckUnambiguous(pod))
}

func TestACustomObjectsValueThatMayBeRespeltTextIsRefusedByName(t *testing.T) {
	widget := func(spec string) yamldoc.Document {
		return read(t, "{apiVersion: a.test/v1, kind: Widget, metadata: {labels: {a: 1.10}}, spec: {"+spec+"}}")
	}
	for _, spec := range []string{"a: 1.10", "a: 012345670123", "a: NO", "a: 12e34", "a: 8.0", "a: 0.10", "a: +49", "a: 0x1F", "engineVersion: 8.0", "sslMode: off"} {
		name, _, _ := strings.Cut(spec, ":")
		require.ErrorContains(t, scalars.CheckUnambiguous(widget(spec)), "at spec."+name+" that", spec)
	}
	for _, spec := range []string{`a: "1.10"`, "percentage: {value: 100.0}", "limits: {a: 0.50}", "a: True", "defaultMode: 0644", "cpu: 1.50", "memory: 129e6", "version: 8"} {
		assert.NoError(t, scalars.CheckUnambiguous(widget(spec)), spec)
	}
}
