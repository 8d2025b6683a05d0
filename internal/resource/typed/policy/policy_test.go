package policy

import (
	"cmp"
	"encoding/json"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func tree(t *testing.T, text string) map[string]any {
	documents, err := yamldoc.Read(text)
	require.NoError(t, err)
	return payload.Object(documents[0].Value)
}

func TestWhatIsWrittenIsSentUnderItsOwnNameAndWhatIsUnsetIsNot(t *testing.T) {
	written := tree(t, `{variables: null, audit_annotations: [], validations: [{message: "", message_expression: e}],
  match_constraints: {object_selector: {label_selector: {match_labels: {a_b: c}}}}}`)
	assert.Equal(t, tree(t, `{auditAnnotations: [], validations: [{message: "", messageExpression: e}],
  matchConstraints: {objectSelector: {matchLabels: {a_b: c}}}}`), Spec.toObjectValue(written))
}

func TestAReadKeepsThePriorSpellingOfWhatTheServerDoesNotTellApart(t *testing.T) {
	const defaults = `{matchConstraints: {matchPolicy: Equivalent, namespaceSelector: {}}}`
	for name, c := range map[string]struct{ live, prior, path, want string }{
		"an unset default":       {defaults, `{}`, "match_constraints.match_policy", `null`},
		"a written default":      {defaults, `{match_constraints: {match_policy: Equivalent}}`, "match_constraints.match_policy", `"Equivalent"`},
		"a value put to default": {defaults, `{match_constraints: {match_policy: Exact}}`, "match_constraints.match_policy", `"Equivalent"`},
		"an unset selector":      {defaults, `{}`, "match_constraints.namespace_selector", `null`},
		"an empty list":          {defaults, `{variables: []}`, "variables", `[]`},
		"a removed list":         {defaults, `{variables: [{name: a}]}`, "variables", `null`},
		"a required list":        {defaults, `{}`, "audit_annotations", `[]`},
		"a required text":        {`{validations: [{expression: e}]}`, `{}`, "validations[0].message", `""`},
		"an added condition":     {`{matchConditions: [{name: a}]}`, `{}`, "match_conditions[0].name", `"a"`},
	} {
		got, err := json.Marshal(morph.KnownPath(c.path).Get(Spec.showFields(tree(t, c.live), tree(t, c.prior))))
		require.NoError(t, err)
		assert.JSONEq(t, c.want, string(got), name)
	}
}

func TestAPlanChangesWhatMustChangeAndNoMore(t *testing.T) {
	state := Imported(tree(t, `{metadata: {name: it, uid: u, generation: 1, resourceVersion: "7"}, spec: {failurePolicy: Fail}}`), session.Settings{})
	for name, c := range map[string]struct {
		metadata, spec  string
		replace         bool
		unknownMetadata []string
	}{
		"another spelling": {metadata: `{name: it, labels: {}}`, spec: `{failure_policy: Fail, match_constraints: {match_policy: Equivalent}}`},
		"a label":          {metadata: `{name: it, labels: {a: ""}}`, unknownMetadata: []string{"resource_version"}},
		"the spec":         {spec: `{failure_policy: Ignore}`, unknownMetadata: []string{"generation", "resource_version"}},
		"the name":         {metadata: `{name: other}`, replace: true, unknownMetadata: []string{"generation", "resource_version", "uid"}},
		"a name's prefix":  {metadata: `{generate_name: a-}`, replace: true, unknownMetadata: []string{"generation", "name", "resource_version", "uid"}},
	} {
		planned, replace := state.PlanUpdate(Arguments{Metadata: tree(t, cmp.Or(c.metadata, `{name: it}`)), Spec: tree(t, cmp.Or(c.spec, `{failure_policy: Fail}`))})
		var open []string
		for key, value := range payload.Object(planned.Metadata) {
			if value == unknown {
				open = append(open, key)
			}
		}
		assert.Equal(t, c.replace, replace, name)
		assert.ElementsMatch(t, c.unknownMetadata, open, name)
	}
}

func TestAFieldOfARefusalIsNamedAsItsArgument(t *testing.T) {
	path := Spec.argumentPath(morph.KnownPath("matchConstraints.objectSelector.matchExpressions[1].values"))
	assert.Equal(t, "match_constraints.object_selector.label_selector.match_expressions[1].values", path.String())
}

func TestAnImportLeavesOutTheClustersAndTheIgnoredLabels(t *testing.T) {
	live := tree(t, `{metadata: {name: it, labels: {app.kubernetes.io/name: a, addonmanager.kubernetes.io/mode: b, cost: c}}}`)
	state := Imported(live, session.Settings{IgnoredLabels: []*regexp.Regexp{regexp.MustCompile("^cost$")}})
	assert.Equal(t, tree(t, `{app.kubernetes.io/name: a}`), payload.At(state.Metadata, "labels"))
}
