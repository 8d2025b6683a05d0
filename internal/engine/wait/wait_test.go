package wait

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

var filledIn = Block{Fields: map[string]string{"data.ready": "yes"}}

func (s *scene) configMap() cluster.Ref { return s.apply(s.ref("v1", "ConfigMap"), "") }

func TestAllGoalsMustHoldAtOnce(t *testing.T) {
	s := newScene(t)
	boiler := s.custom()
	waiting := s.await(boiler, Block{Fields: map[string]string{"status.level": "^80$"}, Conditions: []Condition{{Type: "Hot"}}, Until: "status.size == spec.size"})
	waiting.waitsFor("there is no condition Hot")
	s.setStatus(boiler, `{"level": 80, "size": 1, "conditions": [{"type": "Hot", "status": "False"}]}`)
	waiting.waitsFor("Hot=False")
	s.setStatus(boiler, `{"level": 40, "conditions": [{"type": "Hot", "status": "True"}]}`)
	waiting.waitsFor("status.level is 40")
	s.setStatus(boiler, `{"level": 80, "size": 2}`)
	waiting.waitsFor("status.size is 2, spec.size is 1")
	s.setStatus(boiler, `{"size": 1.0}`)
	assert.Equal(t, "80", waiting.succeeds().textAt("status.level"))
}

func TestAnEarlierGenerationCountsForNothing(t *testing.T) {
	s := newScene(t)
	boiler := s.custom()
	const status = `{"observedGeneration": %[1]d, "phase": %[2]q, "level": 1, "conditions": [
		{"type": "Ready", "status": "True", "observedGeneration": %[3]d}, {"type": "Stalled", "status": "True", "observedGeneration": 1}]}`
	s.setStatus(boiler, fmt.Sprintf(status, 1, "Broken", 1))
	s.apply(boiler, "spec: {size: 2}")

	field := s.await(boiler, Block{Fields: map[string]string{"status.level": "1"}, FailIf: "status.phase == 'Broken'"}).waitsFor("for an earlier generation")
	var others []*attempt
	for _, block := range []Block{ready, {Conditions: []Condition{{Type: "Ready"}}}, {Fields: map[string]string{"status.conditions[0].status": "True"}},
		{Until: "status.conditions.exists(c, c.type == 'Ready')"}} {
		others = append(others, s.await(boiler, block).waitsFor("Waiting"))
	}
	s.setStatus(boiler, fmt.Sprintf(status, 2, "Heating", 1))
	field.succeeds()
	s.setStatus(boiler, fmt.Sprintf(status, 2, "Hot", 2))
	for _, a := range others {
		assert.Equal(t, "Hot", a.succeeds().textAt("status.phase"))
	}
}

func TestACustomObjectFollowsTheConventions(t *testing.T) {
	s := newScene(t)
	boiler := s.custom()
	waiting := s.await(boiler, ready).waitsFor("no controller has reported a status")
	s.setStatus(boiler, `{"conditions": [{"type": "Ready", "status": "True"}, {"type": "Reconciling", "status": "True"}]}`)
	waiting.waitsFor("Reconciling=True")
	s.setStatus(boiler, `{"conditions": [{"type": "Ready", "status": "False"}]}`)
	waiting.waitsFor("Ready=False")
	s.setStatus(boiler, `{"conditions": [{"type": "Ready", "status": "True"}]}`)
	waiting.succeeds()

	s.setStatus(boiler, `{"conditions": [{"type": "Stalled", "status": "True", "reason": "Leak", "message": "the tank is dry"}]}`)
	s.await(boiler, ready).hasFailed("Stalled=True: Leak: the tank is dry")
	s.await(boiler, Block{Conditions: []Condition{{Type: "Stalled"}}}).succeeds()
}

func TestFailIfWinsAndShowsItsValues(t *testing.T) {
	s := newScene(t)
	boiler := s.custom()
	s.await(boiler, Block{FailIf: "status.phase == 'Broken'"}).succeeds()
	waiting := s.await(boiler, Block{Until: "has(status.phase)", FailIf: "status.phase == 'Broken'"}).waitsFor("status.phase is not set")
	s.setStatus(boiler, `{"phase": "Broken"}`)
	assert.Equal(t, "wait[0].fail_if", waiting.hasFailed(`status.phase is "Broken"`).Attribute)

	found := s.await(boiler, Block{Until: "status.phase > 1"}).fails("Invalid wait expression", "wrong type", `status.phase is "Broken"`)
	assert.Equal(t, "wait[0].until", found.Attribute)
}

func TestLoadBalancersAndIngressesNeedAnAddress(t *testing.T) {
	s := newScene(t)
	s.await(s.apply(s.ref("v1", "Service"), "spec: {ports: [{port: 80}]}"), ready).succeeds()
	for _, ref := range []cluster.Ref{
		s.apply(s.ref("v1", "Service"), "spec: {type: LoadBalancer, ports: [{port: 80}]}"),
		s.apply(s.ref("networking.k8s.io/v1", "Ingress"), "spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}"),
	} {
		waiting := s.await(ref, ready).waitsFor("has no address")
		s.setStatus(ref, `{"loadBalancer": {"ingress": [{"hostname": "web.example.test"}]}}`)
		waiting.succeeds()
	}
}

// The cluster may have these CRDs already, and a controller for them, so the objects are made up.
func TestGatewaysHaveConditionsOfTheirOwn(t *testing.T) {
	isReady := func(kind, condition string) bool {
		return snapshot{node: node{
			"apiVersion": gateway + "/v1", "kind": kind,
			"status": map[string]any{"conditions": []any{map[string]any{"type": condition, "status": "True"}}},
		}}.checkReadiness().reached
	}
	assert.False(t, isReady("Gateway", "Accepted"))
	assert.True(t, isReady("Gateway", "Programmed"))
	assert.True(t, isReady("GatewayClass", "Accepted"))
}

// define makes a kind that has no status, with a plural of its own.
func (s *scene) define(group, plural string) cluster.Ref {
	definition := s.apply(cluster.Ref{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition", Name: plural + "." + group}, fmt.Sprintf(
		"spec: {group: %s, scope: Namespaced, names: {kind: Note, plural: %s}, versions: [{name: v1, served: true, storage: true, "+
			"schema: {openAPIV3Schema: {type: object, properties: {text: {type: string}}}}}]}", group, plural))
	s.Cleanup(func() { s.delete(definition) })
	return definition
}

func TestADefinitionIsEstablishedOrRefused(t *testing.T) {
	s := newScene(t)
	group := testcluster.UniqueName() + ".example.test"
	for _, ref := range []cluster.Ref{s.define(group, "notes"), {APIVersion: "v1", Kind: "Namespace", Name: s.namespace},
		{APIVersion: "apiregistration.k8s.io/v1", Kind: "APIService", Name: "v1.apps"}} {
		_, err := Established().For(t.Context(), s.open(ref), Options{})
		require.NoError(t, err)
	}
	s.await(s.define(group, "memos"), ready).hasFailed("NamesAccepted=False", "already in use")
}

func TestAnObjectMayAppearAfterItsKindAndNamespace(t *testing.T) {
	s := newScene(t)
	group := testcluster.UniqueName() + ".example.test"
	note := cluster.Ref{APIVersion: group + "/v1", Kind: "Note", Namespace: testcluster.UniqueName(), Name: "web"}
	handle := s.client.Handle(cluster.Resource{APIVersion: note.APIVersion, Kind: note.Kind, Plural: "notes", Namespaced: true}, note)
	found := s.start(handle, ready, Options{UID: "1"}).fails("The cluster has no such kind")
	require.ErrorIs(t, &found, cluster.ErrNoKind)
	found = s.start(handle, ready, Options{}).waitsFor("its kind").timesOut("had not appeared", "404")
	require.ErrorIs(t, &found, cluster.ErrNoKind)

	waiting := s.start(handle, Block{}, Options{}).waitsFor("its kind")
	s.define(group, "notes")
	waiting.waitsFor("the object to appear")
	namespace := s.apply(cluster.Ref{APIVersion: "v1", Kind: "Namespace", Name: note.Namespace}, "")
	t.Cleanup(func() { s.delete(namespace) })
	s.apply(note, "text: hello")
	assert.Equal(t, "hello", waiting.succeeds().textAt("text"))

	// A kind that cannot have a status is ready as it is.
	testcluster.Eventually(t, func(attempt *assert.CollectT) {
		schema, _ := s.client.FreshSchema(t.Context(), handle.Resource)
		assert.NotNil(attempt, schema)
	})
	s.await(note, ready).succeeds()
}

func TestDeletionFailsTheWait(t *testing.T) {
	s := newScene(t)
	settings := s.configMap()
	options := Options{UID: payload.Meta(s.get(settings), "uid")}
	waits := []*attempt{s.await(settings, filledIn).waitsFor("Waiting"), s.start(s.open(settings), filledIn, Options{}).waitsFor("Waiting")}
	s.delete(settings)
	for _, a := range waits {
		a.fails("The object was deleted", "data.ready is not set")
		assert.Equal(t, options.UID, a.last.getUID())
	}
	s.start(s.open(settings), Block{}, options).fails("The object was deleted")

	successor := s.start(s.open(s.configMap()), Block{}, options)
	successor.fails("The object was deleted", "another object")
	assert.Nil(t, successor.last)
}

func TestADeletionThatAFinalizerHoldsFailsUnlessAskedFor(t *testing.T) {
	s := newScene(t)
	settings := s.configMap()
	s.patch(settings, `{"metadata": {"finalizers": ["example.test/hold"]}}`)
	defer s.patch(settings, `{"metadata": {"finalizers": null}}`)
	s.delete(settings)
	s.await(settings, ready).fails("The object was deleted", "is being deleted")
	s.await(settings, Block{Until: "has(metadata.deletionTimestamp)"}).succeeds()
	s.await(settings, Block{Fields: map[string]string{"metadata.deletionTimestamp": "*"}}).succeeds()
}

func TestTheRightToGetIsEnough(t *testing.T) {
	s := newScene(t)
	settings := s.configMap()
	s.restrict(settings, "[{apiGroups: [''], resources: [configmaps], verbs: [get]}]")
	waiting := s.await(settings, filledIn).waitsFor(`"status":403`)
	s.apply(settings, "data: {ready: 'yes'}")
	waiting.succeeds()
}

func TestALostRightFailsTheWait(t *testing.T) {
	s := newScene(t)
	settings := s.configMap()
	binding := s.restrict(settings, "[{apiGroups: [''], resources: [configmaps], verbs: [get, watch]}]")
	waiting := s.await(settings, filledIn).logs("Kubernetes request", 2)
	s.delete(binding)
	waiting.fails("Cannot follow the object", "limited", "forbidden")
	assert.NotNil(t, waiting.last)
}

func TestRejectedCredentialsKeepTheirError(t *testing.T) {
	s := newScene(t)
	handle := s.open(s.configMap())
	var err error
	handle.Client, err = cluster.Connect(cluster.Settings{Host: s.cluster.Config.Host, ClusterCACertificate: string(s.cluster.Config.CAData), Token: "expired"}, "test")
	require.NoError(t, err)
	found := s.start(handle, filledIn, Options{}).fails("The cluster rejected the credentials")
	require.ErrorIs(t, &found, cluster.ErrNoAccess)
}

func TestHiddenValuesReachNeitherTheErrorNorTheLog(t *testing.T) {
	s := newScene(t)
	boiler := s.apply(s.custom(), `spec: {password: 'hunter"2'}`)
	s.setStatus(boiler, `{"echo": ["hunter\"2"], "conditions": [{"type": "Ready", "status": "False", "message": "hunter\"2 is too short"}]}`)
	password := morph.Path{}.Field("spec").Field("password")
	options := Options{
		Hidden: func(_ map[string]any, path morph.Path) bool { return path.Covers(password) },
		Redact: func(_ map[string]any, text string, _ ...string) string {
			return strings.ReplaceAll(text, `hunter"2`, "(hidden)")
		},
	}
	block := Block{Ready: true, Fields: map[string]string{"spec.password": "hunter3", "status.echo": "none"}, Until: "spec == {'password': 'hunter3'}"}
	waiting := s.start(s.open(boiler), block, options).waitsFor("Waiting")
	found := waiting.timesOut("spec.password is hidden", "spec is hidden", "(hidden) is too short")
	assert.NotContains(t, found.Detail+waiting.logged(), "hunter")

	found = s.start(s.open(boiler), Block{Until: "timestamp(spec.password) > timestamp(0)"}, options).fails("Invalid wait expression")
	assert.NotContains(t, found.Detail, "hunter")
}
