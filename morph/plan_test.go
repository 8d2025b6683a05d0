package morph

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func unknownPaths(planned any) (open []string) {
	rebuild(planned, nil, func(value any, path Path) any {
		if value == unknown {
			open = append(open, path.String())
		}
		return value
	})
	return open
}

func editDeployment(t *testing.T, edits ...string) Update {
	return Update{Before: tree(t, deployment), After: tree(t, deployment, edits...), Prior: Show(served(t), deploymentSchema, Options{}, nil)}
}

func TestACreateKnowsOnlyTheName(t *testing.T) {
	planned := PlanCreate(tree(t, deployment), Options{}).Object
	for path, want := range map[string]any{
		"kind": "Deployment", "metadata.name": "web", "metadata.namespace": "shop",
		"metadata.labels": unknown, "metadata.uid": unknown, "spec": unknown, "status": nil,
	} {
		assert.Equal(t, want, at(t, planned, path), path)
	}
}

func TestWithoutAKindNothingIsKnown(t *testing.T) {
	nothing := View{Object: unknown, Hidden: unknown}
	assert.Equal(t, nothing, PlanCreate(unknown, Options{}))
	assert.Equal(t, nothing, PlanUpdate(editDeployment(t, `"Deployment"`, `"?"`), Options{}))
}

func TestAnUpdateOpensOnlyWhatMayChange(t *testing.T) {
	const revision = `metadata.annotations["deployment.kubernetes.io/revision"]`
	for name, c := range map[string]struct {
		old, edited string
		open        []string
		hiddenToo   bool
	}{
		"nothing":                {`3`, `3`, nil, false},
		"a leaf":                 {`3`, `4`, []string{"spec.replicas"}, false},
		"a removed field":        {`"replicas": 3,`, ``, []string{"spec.replicas"}, false},
		"a removed key":          {`, "tier": "front"`, ``, nil, false},
		"the last key":           {`"app": "web", "tier": "front"`, ``, []string{"metadata.labels"}, false},
		"a new key":              {`"tier"`, `"new": "x", "tier"`, []string{"metadata.labels.new"}, false},
		"a new key, maybe null":  {`"tier"`, `"new": "?", "tier"`, []string{"metadata.labels"}, true},
		"inside an item":         {`web:1`, `web:2`, []string{revision, firstContainer + ".image"}, false},
		"an item's key":          {`"log"`, `"logs"`, []string{revision, "spec.template.spec.containers"}, true},
		"a hidden value":         {`s3cr3t`, `other`, []string{revision, firstContainer + ".env[0].value"}, true},
		"a hidden value's place": {`"POD"`, `"NODE"`, []string{revision, firstContainer + ".env"}, true},
		"a derived field":        {`RollingUpdate`, `Recreate`, []string{"spec.strategy.rollingUpdate", "spec.strategy.type"}, false},
		"the name's spelling":    {`"namespace": "shop",`, ``, nil, false},
		"the version":            {`apps/v1`, `apps/v2`, []string{"metadata.annotations", "metadata.labels", "spec"}, true},
	} {
		planned := PlanUpdate(editDeployment(t, c.old, c.edited), Options{})
		assert.Equal(t, c.open, unknownPaths(planned.Object), name)
		assert.Equal(t, c.hiddenToo, planned.Hidden == unknown, name)
	}
}

func TestComputedPathsAndAShownStatusAreAlwaysOpen(t *testing.T) {
	update := editDeployment(t)
	update.Computed = paths(t, "spec.template.spec.containers[*].image", "metadata.labels.absent", "absent")
	assert.Equal(t, []string{"metadata.labels", firstContainer + ".image", "spec.template.spec.containers[1].image", "status"},
		unknownPaths(PlanUpdate(update, Options{Status: true}).Object))
}

func TestAComputedHiddenValueOpensTheHiddenPart(t *testing.T) {
	update := editDeployment(t)
	update.Computed = paths(t, "spec.template.spec.containers[*].env")
	assert.Equal(t, unknown, PlanUpdate(update, Options{}).Hidden)
}

func TestAKeyThatTheServerDroppedIsNotPromised(t *testing.T) {
	const manifest = `{"apiVersion": "example.test/v1", "kind": "Widget", "spec": {"a": {"b": 0}}}`
	prior := Show(tree(t, manifest, `"a": {"b": 0}`, ``), nil, Options{}, nil)
	planned := PlanUpdate(Update{Before: tree(t, manifest), After: tree(t, manifest, `0`, `"?"`), Prior: prior}, Options{})
	assert.Equal(t, []string{"spec"}, unknownPaths(planned.Object))
}

func TestConformKeepsThePlanAndNamesEachContradiction(t *testing.T) {
	for name, c := range map[string]struct {
		planned, actual, result string
		contradicted            []string
	}{
		"unknowns are filled": {`{"a": "?", "b": ["?"], "c": "?"}`, `{"a": {}, "b": [1]}`, `{"a": {}, "b": [1], "c": null}`, nil},
		"another value":       {`{"a": 1}`, `{"a": 2}`, `{"a": 1}`, []string{"a"}},
		"another key":         {`{}`, `{"a": 1, "b": null}`, `{}`, []string{"a"}},
		"another shape":       {`{"a": {"b": "?", "c": 1}}`, `{"a": 1}`, `{"a": {"b": null, "c": 1}}`, []string{"a"}},
		"an injected item": {
			`{"a": [{"name": "x", "b": "?"}]}`, `{"a": [{"name": "y", "b": 1}, {"name": "x", "b": 2}]}`, `{"a": [{"name": "x", "b": 2}]}`, []string{"a"},
		},
	} {
		result, contradicted := Conform(tree(t, c.planned), tree(t, c.actual))
		assert.Equal(t, tree(t, c.result), result, name)
		assert.Equal(t, paths(t, c.contradicted...), contradicted, name)
	}
}
