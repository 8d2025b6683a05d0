package typed

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

func TestOurKeySharesThePrivateDataWithTheSDK(t *testing.T) {
	const sdks, stored = `{"schema_version": "1"}`, `{"schema_version": "1", "kubemorph_typed": {"made": "0f3c"}}`
	assert.Equal(t, privateData{AppliedUID: "0f3c"}, decodePrivateData([]byte(stored)))
	assert.JSONEq(t, stored, string(privateData{AppliedUID: "0f3c"}.encodeInto([]byte(sdks))))
	assert.JSONEq(t, sdks, string(privateData{}.encodeInto([]byte(stored))))
	assert.Nil(t, privateData{}.encodeInto(nil))
	assert.Zero(t, decodePrivateData([]byte("null")))
}

func TestStoredPrivateDataOpensWhole(t *testing.T) {
	const stored = `{"kubemorph_typed": {"written": {".spec.container[web].resources.limits": true, ".spec.max_failed_indexes": false}, "size": "1Gi",
		"unfinished": true, "ownsClaims": true, "overlay": "spec: {a: 1}", "baseline": {"recorded": true}}}`
	want := privateData{
		configured: configured{ExplicitlySet: attr.ExplicitlySet{".spec.container[web].resources.limits": true, ".spec.max_failed_indexes": false}, Size: "1Gi"},
		Unfinished: true, DeletesPVCs: true, Overlay: "spec: {a: 1}", Baseline: morph.Baseline{Recorded: true},
	}
	assert.Equal(t, want, decodePrivateData([]byte(stored)))
	assert.JSONEq(t, stored, string(want.encodeInto(nil)))
	assert.NotNil(t, decodePrivateData(privateData{configured: configured{ExplicitlySet: attr.ExplicitlySet{}}}.encodeInto(nil)).ExplicitlySet, "nothing written is not the same as not known")
}

func TestStoredSignsOfTheLastRunOpenWhole(t *testing.T) {
	const stored = `{"kubemorph_typed": {"cluster": "1a2b-3c4d", "lastWrite": {"time": "2026-12-30T10:00:00Z", "fields": 12}, "unrecordedWrite": true,
		"mark": "abc", "adoptionID": "abc", "terminating": true, "run": "complete", "expired": true, "refreshSkipped": true, "part": {"items": [{"key": "pool"}], "inOrder": true},
		"admitted": {".spec.container[proxy]": true}, "writeOnly": true, "removals": {"recorded": true}}}`
	assert.JSONEq(t, stored, string(decodePrivateData([]byte(stored)).encodeInto(nil)))
}
