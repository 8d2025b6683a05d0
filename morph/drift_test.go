package morph

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// refreshed returns a manifest of the deployment after an apply that was given answer, and a refresh that found live.
func refreshed(manifest, answer, live map[string]any) map[string]any {
	body, _ := Body(manifest, deploymentSchema)
	var baseline Baseline
	if answer != nil {
		baseline = NewBaseline(body, answer, deploymentSchema)
	}
	return WriteDrift(manifest, body, baseline.Drift(body, live, deploymentSchema), NewMask(manifest, nil))
}

func TestDriftIsWrittenAsTheUserWould(t *testing.T) {
	const log = `{"name": "log", "image": "log:1"}`
	for name, c := range map[string]struct{ written, live, want []string }{
		"a number":            {nil, []string{`3, `, `5, `}, []string{`3, `, `5, `}},
		"a number as text":    {[]string{`3, `, `"3", `}, []string{`3, `, `5, `}, []string{`3, `, `"5", `}},
		"a removed label":     {nil, []string{`, "tier": "front"`, ``}, []string{`"front"`, `null`}},
		"a removed item":      {nil, []string{`"log"`, `"other"`}, []string{log, `null`}},
		"a grown atomic list": {nil, []string{`"-v"`, `"-v", "-x"`}, []string{`"-v"`, `"-v", "-x"`}},
		"a hidden value":      {nil, []string{`s3cr3t`, `other`}, []string{`s3cr3t`, Placeholder}},
		"another quantity":    {nil, []string{`"500m"`, `"2"`}, []string{`0.5`, `2`}},
		"behind a null item":  {[]string{log, `null, ` + log}, []string{`log:1`, `log:2`}, []string{log, `null, ` + log, `log:1`, `log:2`}},
		"inside JSON text":    {[]string{`["-v"]`, `"[\"-v\"]"`}, []string{`"-v"`, `"-x"`}, []string{`["-v"]`, `"[\"-x\"]"`}},
		"an injected sidecar": {nil, []string{`"containers": [`, `"containers": [{"name": "mesh"},`}, nil},
		"an added label":      {nil, []string{`"tier"`, `"new": "x", "tier"`}, nil},
	} {
		want := tree(t, deployment, c.want...)
		assert.Equal(t, want, refreshed(tree(t, deployment, c.written...), served(t), served(t, c.live...)), name)
	}
}

func TestWhatAdmissionRewroteDriftsOnlyOnceItChangesAgain(t *testing.T) {
	manifest, admitted := tree(t, deployment), served(t, "web:1", "mirror/web:1")
	assert.Equal(t, manifest, refreshed(manifest, admitted, admitted))
	assert.Equal(t, tree(t, deployment, "web:1", "web:2"), refreshed(manifest, admitted, served(t, "web:1", "web:2")))
}

func TestWithoutARecordValuesCompareByMeaning(t *testing.T) {
	manifest := tree(t, deployment, `3, `, `3, "paused": false, `)
	assert.Equal(t, manifest, refreshed(manifest, nil, served(t)))
	assert.Equal(t, true, at(t, refreshed(manifest, nil, served(t, `3, `, `3, "paused": true, `)), "spec.paused"))
}

func TestASecretDriftsWhereTheUserWroteTheKey(t *testing.T) {
	const secret = `{"apiVersion": "v1", "kind": "Secret", "data": {"a": "eA=="}, "stringData": {"b": "x", "c": "x"}}`
	manifest := tree(t, secret)
	body, _ := Body(manifest, nil)
	drift := NewBaseline(body, body, nil).Drift(body, tree(t, secret, `"eA=="`, `"eQ==", "b": "eQ=="`), nil)
	assert.Equal(t, tree(t, secret, `eA==`, Placeholder, `"x", "c": "x"`, `"`+Placeholder+`", "c": null`),
		WriteDrift(manifest, body, drift, NewMask(manifest, nil)))
}
