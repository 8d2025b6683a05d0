package ownership

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func spelt(paths []morph.Path) string { return strings.Join(morph.Texts(paths), " ") }

func TestOnlyWhatIsOursAloneIsPruned(t *testing.T) {
	live := managed(t, `{"sent": 1, "ours": 1, "shared": 1, "default": 1, "mixed": {"ours": 1, "theirs": 1}}`,
		owning(us+" Apply", `{"f:sent": {}, "f:ours": {}, "f:shared": {}, "f:mixed": {"f:ours": {}}}`),
		owning("other Update", `{"f:shared": {}, "f:mixed": {"f:theirs": {}}}`))
	assert.Equal(t, "mixed.ours ours", spelt(Pruned(tree(t, `{"sent": 1}`), live, schema, Is(us))))
}

func TestAnAtomicObjectThatIsSentKeepsNothingOfItsOwn(t *testing.T) {
	for _, owner := range []string{us + " Apply", "other Update"} {
		live := managed(t, `{"atomic": {"same": 1, "dropped": 1, "labels": {"a": 1, "b": 1}}}`, owning(owner, `{"f:atomic": {}}`))
		sent := tree(t, `{"atomic": {"same": 1, "labels": {"a": 1}}}`)
		assert.Equal(t, "atomic.dropped atomic.labels", spelt(Pruned(sent, live, schema, Is(us))), owner)
	}
}

func TestAMirrorGoesWhenItWouldBringTheOldAccountBack(t *testing.T) {
	const ownsName, both = `{"f:spec": {"f:serviceAccountName": {}}}`, "spec.serviceAccountName spec.serviceAccount"
	for name, c := range map[string]struct{ spec, ours, want string }{
		"dropped":            {`{}`, ownsName, both},
		"blanked":            {`{"serviceAccountName": ""}`, ownsName, "spec.serviceAccount"},
		"changed":            {`{"serviceAccountName": "new"}`, ownsName, ""},
		"changed as alias":   {`{"serviceAccount": "new"}`, `{}`, "spec.serviceAccountName"},
		"unchanged as alias": {`{"serviceAccount": "old"}`, `{}`, ""},
		"never ours":         {`{}`, `{"f:spec": {"f:a": {}}}`, ""},
	} {
		live := managed(t, `{"spec": {"serviceAccountName": "old", "serviceAccount": "old"}}`, owning(us+" Apply", c.ours))
		body := tree(t, `{"apiVersion": "v1", "kind": "Pod", "spec": `+c.spec+`}`)
		assert.Equal(t, c.want, spelt(StaleMirrors(body, live, Owned(live, Is(us)))), name)
	}
}

func TestRivalsLieBesideTheBlamedField(t *testing.T) {
	sent := tree(t, `{"keyed": [{"name": "x", "emptyDir": {}}], "far": {}}`)
	live := managed(t, `{"keyed": [{"name": "y"}, {"name": "x", "configMap": {}}], "far": {"theirs": 1}, "status": {}}`)
	assert.Equal(t, "keyed[0] keyed[1].configMap", spelt(Rivals(sent, live, schema, paths(t, "keyed[0].emptyDir"))))
	assert.Equal(t, "far.theirs keyed[0] keyed[1].configMap", spelt(Rivals(sent, live, schema, []morph.Path{nil})))
}

func TestAnItemIsRekeyedOnlyIfAPersonLeftAllElseAsItWas(t *testing.T) {
	body := tree(t, `{"keyed": [{"name": "x", "port": 80}]}`)
	for name, c := range map[string]struct {
		items, manager string
		found          bool
	}{
		"renamed":               {`{"name": "y", "port": 80, "default": 1}`, "kubectl-edit", true},
		"another item":          {`{"name": "y", "port": 81}`, "kubectl-edit", false},
		"a controller's item":   {`{"name": "y", "port": 80}`, "operator", false},
		"a copy beside our own": {`{"name": "y", "port": 80}, {"name": "x", "port": 80}`, "kubectl-edit", false},
	} {
		live := managed(t, `{"keyed": [`+c.items+`]}`, owning(c.manager+" Update", `{"f:keyed": {"k:{\"name\":\"y\"}": {"f:name": {}}}}`))
		var want []Rekeying
		if c.found {
			want = []Rekeying{{paths(t, "keyed[0]")[0], paths(t, "keyed[0]")[0]}}
		}
		assert.Equal(t, want, Rekeyed(body, body, live, schema), name)
		assert.Empty(t, Rekeyed(nil, body, live, schema), "an item that was never applied")
	}
}

func TestWhatIsToGoBecomesOursFromAnyoneOrNobody(t *testing.T) {
	live := managed(t, `{"keyed": [{"name": "x", "a": 1}], "default": 1, "b": 1}`,
		owning("other Update", `{"f:b": {}, "f:keyed": {"k:{\"name\":\"x\"}": {".": {}, "f:name": {}}}}`))
	list, err := Takeover{Manager: us, Predecessor: IsTool, Remove: paths(t, "keyed[0] default")}.ManagedFields(live, schema)
	require.NoError(t, err)
	require.Len(t, list, 2)
	assert.Equal(t, tree(t, `{"f:b": {}}`), payload.At(list[0], "fieldsV1"))
	assert.Equal(t, tree(t, `{"f:default": {}, "f:keyed": {"k:{\"name\":\"x\"}": {".": {}, "f:a": {}, "f:name": {}}}}`), payload.At(list[1], "fieldsV1"))
}

func TestTheServersFieldsAreFoundAsTheUserWouldWriteThem(t *testing.T) {
	ports := &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{"ports": {
		Type: openapi.List, Keys: []string{"protocol", "port"},
		Element: &openapi.Schema{Type: openapi.Object, Open: true, Fields: map[string]*openapi.Schema{"protocol": {Default: `"TCP"`}}},
	}}}
	body := tree(t, `{"labels": {"a": "", "a.b/c": ""}, "ports": [{"port": 80}, {"port": 81, "name": "b"}]}`)
	for field, want := range map[string]string{
		".labels.a.b/c": `labels["a.b/c"]`, ".labels.a": "labels.a", `.ports[port=81,protocol="TCP"].name`: "ports[1].name", ".labels.b": "",
	} {
		assert.Equal(t, want, Locate(field, body, ports).String(), field)
	}
}

func TestAConflictStopsAWriteUnlessItsManagerYieldsOrIsSucceeded(t *testing.T) {
	for name, c := range map[string]struct {
		policy Policy
		stops  string
	}{
		"unset":    {Policy{}, "helm old operator"},
		"forced":   {Policy{Force: new(true)}, ""},
		"unforced": {Policy{Force: new(false)}, "kubectl-edit helm old operator"},
		"renamed":  {Policy{Former: "old"}, "helm operator"},
		"arriving": {Policy{TakesOverFields: true, Force: new(false)}, "old operator"},
	} {
		c.policy.Manager, c.policy.Yields = us, Yields
		var stops []string
		for _, manager := range []string{"kubectl-edit", "helm", "old", "operator"} {
			if c.policy.Stopping(nil, Conflicts{{Manager: manager}}) != nil {
				stops = append(stops, manager)
			}
		}
		assert.Equal(t, c.stops, strings.Join(stops, " "), name)
	}
}
