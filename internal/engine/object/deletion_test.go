package object

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

func TestAPlanSaysWhatADeleteDoesBeyondItsResource(t *testing.T) {
	namespace, set := Record{Ref: refOf("v1 Namespace")}, Record{Ref: refOf("apps/v1 StatefulSet"), DeletesPVCs: true}
	marked := func(mark string) Record { return Record{Ref: refOf(claim), AdoptionID: mark} }
	var protected kinds.Selection
	for _, text := range []string{"Namespace", "PersistentVolumeClaim"} {
		selector, err := kinds.ParseSelector(text)
		require.NoError(t, err)
		protected = append(protected, selector)
	}
	for name, c := range map[string]struct {
		deletion Deletion
		warning  string
		refused  bool
	}{
		"an ordinary object":       {Deletion{Record: Record{Ref: refOf(secret)}, Why: Destroyed}, "^$", false},
		"a namespace":              {Deletion{Record: namespace}, "with everything in it", true},
		"a kept one":               {Deletion{Record: namespace, Policy: Keep}, "^$", false},
		"a set that is destroyed":  {Deletion{Record: set, Why: Destroyed, claims: []string{"a", "b"}}, "with its PersistentVolumeClaims a, b", false},
		"a set that is replaced":   {Deletion{Record: set, Why: Replaced}, "^$", false},
		"a set that orphans":       {Deletion{Record: set, Why: Destroyed, Policy: Orphan}, "^$", false},
		"a stranger's":             {Deletion{Record: Record{Ref: refOf(claim), Recreated: true}}, "not be deleted, because it is a new object", false},
		"one that another adopted": {Deletion{Record: marked("them"), Owner: "me"}, "another resource has adopted it", false},
		"one that we adopted":      {Deletion{Record: marked("me"), Owner: "me"}, "^$", true},
		"one that we released":     {Deletion{Record: marked(released)}, "^$", true},
	} {
		ctx, warnings := problem.Collect(t.Context())
		c.deletion.Warn(ctx)
		said := ""
		for _, warning := range warnings.List() {
			said += warning.Detail
		}
		assert.Regexp(t, c.warning, said, name)
		assert.Equal(t, c.refused, c.deletion.CheckKind(protected) != nil, name)
	}
}

func TestWhatHoldsAnObjectIsNamed(t *testing.T) {
	assert.Empty(t, describeFinalizers(liveOf(t, secret, `{}`)))
	assert.Equal(t, " It is held by the finalizers a, kubernetes: check the controllers that should remove them. Some content remains.",
		describeFinalizers(tree(t, `{"metadata": {"finalizers": ["a"]}, "spec": {"finalizers": ["kubernetes"]}, "status": {"conditions": [
			{"type": "NamespaceContentRemaining", "status": "True", "message": "Some content remains"},
			{"type": "NamespaceFinalizersRemaining", "status": "False", "message": "None"}]}}`)))
}
