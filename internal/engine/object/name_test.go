package object

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func TestOnlyAnotherObjectCountsAsARename(t *testing.T) {
	ref := cluster.Ref{APIVersion: "example.test/v1", Kind: "Widget", Namespace: "shop", Name: "web"}
	prior, unknown := Prior{Manifest: WithName(nil, ref), Record: Record{Ref: ref}}, payload.Unknown{}
	for _, c := range []struct {
		path    morph.Path
		value   any
		renames bool
	}{
		{apiVersionPath, "example.test/v2", false}, {apiVersionPath, "other.test/v1", true}, {apiVersionPath, unknown, false},
		{kindPath, "Gadget", true}, {kindPath, unknown, false},
		{namePath, "api", true}, {namePath, unknown, true}, {metadataPath, unknown, false},
		{namespacePath, "yard", true}, {namespacePath, unknown, true}, {namespacePath, nil, false},
		{generateNamePath, "web-", false},
	} {
		var want morph.Path
		if c.renames {
			want = c.path
		}
		assert.Equal(t, want, Renamed(c.path.Set(prior.Manifest, c.value).(map[string]any), prior), "%s = %v", c.path, c.value)
	}
}
