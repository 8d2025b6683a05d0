package change_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/enginetest"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

func workloadWith(podSpec string) string {
	return "Deployment web spec: {template: {spec: {" + podSpec + "}}}"
}

func restartsOf(t *testing.T, before, after []string, edit func(change.Request)) []string {
	request := enginetest.Bundle(t, before, after)
	request.RestartsOnConfigChange = true
	if edit != nil {
		edit(request)
	}
	return request.Restarts()
}

func TestAWorkloadRestartsForTheDataThatItsPodsRead(t *testing.T) {
	for podSpec, kind := range map[string]string{
		"containers: [{env: [{valueFrom: {configMapKeyRef: {name: it}}}]}]": "ConfigMap",
		"containers: [{env: [{valueFrom: {secretKeyRef: {name: it}}}]}]":    "Secret",
		"initContainers: [{envFrom: [{configMapRef: {name: it}}]}]":         "ConfigMap",
		"containers: [{}, {envFrom: [{secretRef: {name: it}}]}]":            "Secret",
		"volumes: [{configMap: {name: it}}]":                                "ConfigMap",
		"volumes: [{secret: {secretName: it}}]":                             "Secret",
		"volumes: [{projected: {sources: [{configMap: {name: it}}]}}]":      "ConfigMap",
		"volumes: [{projected: {sources: [{}, {secret: {name: it}}]}}]":     "Secret",
		"imagePullSecrets: [{name: it}]":                                    "",
	} {
		for _, changed := range []string{"ConfigMap", "Secret"} {
			web := workloadWith(podSpec)
			keys := restartsOf(t, []string{web, changed + " it data: {a: b}"}, []string{web, changed + " it data: {a: c}"}, nil)
			assert.Equal(t, changed == kind, len(keys) == 1, "%s, %s", podSpec, changed)
		}
	}
}

func TestOnlyOtherDataOrAnOwedRestartCounts(t *testing.T) {
	web := workloadWith("volumes: [{secret: {secretName: it}}]")
	stored, restarted := []string{web, "Secret it stringData: {a: b}"}, []string{"Deployment.apps/shop/web"}
	drifted := func(path string) func(change.Request) {
		return func(r change.Request) {
			enginetest.Edit(r, "it", func(recorded *change.Recorded) { recorded.Record.Drift = []object.Drift{{Path: morph.KnownPath(path)}} })
		}
	}
	assert.Empty(t, restartsOf(t, stored, []string{web, "Secret it data: {a: Yg==}, metadata: {labels: {a: b}}"}, nil))
	assert.Empty(t, restartsOf(t, stored, append(stored, "Secret it data: {a: c}, metadata: {namespace: other}"), nil))
	assert.Empty(t, restartsOf(t, stored, stored, drifted("metadata.labels.a")))
	assert.Equal(t, restarted, restartsOf(t, stored, stored, drifted("data.a")))
	assert.Equal(t, restarted, restartsOf(t, stored[:1], stored, nil), "the Secret was missing")
	assert.Equal(t, restarted, restartsOf(t, stored, stored, func(r change.Request) {
		enginetest.Edit(r, "web", func(recorded *change.Recorded) { recorded.OwesRestart = true })
	}))
	assert.Empty(t, enginetest.Bundle(t, stored[:1], stored).Restarts(), "the argument is not set")
}

func TestARollbackNeitherScalesPVCsAwayNorRecreatesWhatWasUpdatedInPlace(t *testing.T) {
	set := func(replicas string) string {
		return "StatefulSet db spec: {replicas: " + replicas + ", persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}"
	}
	failed := enginetest.Bundle(t, []string{set("1")}, []string{set("3")})
	undo, _ := failed.Undoing(change.RollBack, enginetest.Bundle(t, []string{set("3")}, nil).Recorded, nil)
	assert.EqualValues(t, "3", object.ReplicasOf(undo.Objects[0].Manifest))
	assert.Equal(t, []string{"StatefulSet.apps/shop/db"}, undo.Unplanned)
}
