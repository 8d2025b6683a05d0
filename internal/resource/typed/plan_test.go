package typed

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func tree(t *testing.T, yaml string) map[string]any {
	t.Helper()
	documents, err := yamldoc.Read(yaml)
	require.NoError(t, err, yaml)
	return payload.Object(documents[0].Value)
}

// resource follows one resource through plans and applies, with a server that does nothing but merge in what it adds.
type resource struct {
	t           *testing.T
	kind        *kind
	state, live map[string]any
	memo        privateData
	warnings    []*problem.Problem
}

func (r *resource) arguments(config string) map[string]any {
	arguments := tree(r.t, config)
	if arguments["metadata"] == nil {
		arguments["metadata"] = []any{map[string]any{"name": "it"}}
	}
	return arguments
}

func (r *resource) plan(config string) planning { return r.planOf(r.arguments(config), true) }

// planOf plans after a refresh, or as Terraform does during the apply.
func (r *resource) planOf(config map[string]any, isRefreshed bool) planning {
	current := session.NewHolder("test").Current()
	if isRefreshed {
		current.NoteRefreshed(r.kind.refIn(r.state))
	} else {
		current.NoteDeferralAllowed()
	}
	return r.planIn(current, config)
}

func (r *resource) planIn(current *session.Session, config map[string]any) planning {
	p := planning{newDraft(r.kind.arguments(), config, r.state, r.memo), r.kind, current}
	ctx, warnings := problem.Collect(r.t.Context())
	require.NoError(r.t, p.completePlan(ctx))
	r.warnings = warnings.List()
	return p
}

// apply returns the plan. Added is what the server fills in.
func (r *resource) apply(config, added string) planning { return r.applyPlan(r.plan(config), added) }

func (r *resource) applyPlan(p planning, added string) planning {
	before, after := p.newOperation(nil).buildOldAndNewObjects()
	r.live = payload.Object(morph.Rebase(r.live, before, after))
	r.memo = privateData{configured: p.private.plannedConfig()}
	r.edit(added, p.plan)
	return p
}

// edit merges into the live object, list items by position, and refreshes the state.
func (r *resource) edit(change string, prior map[string]any) {
	r.live = payload.Object(overlaid(r.live, tree(r.t, change)))
	r.state = r.kind.argumentsFromLive(r.live, prior, r.memo.ExplicitlySet, schemaOverlay{}, session.Settings{})
	r.state["id"], r.state["timeouts"] = "default/it", nil
	// The SDK stores every attribute.
	for name := range r.kind.arguments().Schema() {
		if _, has := r.state[name]; !has {
			r.state[name] = nil
		}
	}
}

func overlaid(base, over any) any {
	if items := payload.List(over); len(items) > 0 && payload.Object(items[0]) != nil {
		merged := append([]any{}, payload.List(base)...)
		for i, item := range items {
			if i == len(merged) {
				merged = append(merged, nil)
			}
			merged[i] = overlaid(merged[i], item)
		}
		return merged
	}
	if payload.Object(over) == nil {
		return over
	}
	merged := payload.Object(morph.Merge(base, map[string]any{}, nil))
	for key, value := range payload.Object(over) {
		merged[key] = overlaid(merged[key], value)
	}
	return merged
}

func (r *resource) has(path, want string) {
	r.t.Helper()
	got, err := json.Marshal(morph.KnownPath(path).Get(r.live))
	require.NoError(r.t, err)
	assert.JSONEq(r.t, want, string(got), path)
}

func (r *resource) isSettled(config string) {
	r.t.Helper()
	p := r.plan(config)
	assert.Empty(r.t, p.changes)
	assert.True(r.t, payload.Equal(r.state, p.plan))
}

func replaced(p planning) string { return strings.Join(morph.Texts(p.pathsRequiringReplace()), " ") }

func workload(spec, pod string) string {
	return `{spec: [{` + spec + `template: [{metadata: [{}], spec: [{` + pod + `}]}]}]}`
}

const (
	app      = `container: [{name: a, image: "a:1"}]`
	podPath  = "spec.template.spec"
	settings = `service_account_name: admin, container: [{name: a, image: "a:1", resources: [{limits: {cpu: "1"}}]}]`
)

func TestAComputedArgumentGoesOnlyIfOurOwnConfigurationDropsIt(t *testing.T) {
	r := &resource{t: t, kind: deployment}
	r.apply(workload(`replicas: "2", `, settings), `{}`)
	r.isSettled(workload(``, settings))

	theirs := *r
	theirs.memo = privateData{}
	theirs.isSettled(workload(``, app))

	r.apply(workload(``, app), `{}`)
	r.has("spec.replicas", `2`)
	r.has(podPath+".serviceAccountName", `null`)
	r.has(podPath+".containers[0].resources", `null`)
}

func TestAnUpdateThatChangesNoArgumentStoresTheFlagsThatAnImportLacks(t *testing.T) {
	const config = `{wait_until_bound: false, spec: [{access_modes: [ReadWriteOnce], resources: [{requests: {storage: 1Gi}}]}]}`
	r := &resource{t: t, kind: persistentVolumeClaim}
	r.apply(config, `{}`)
	r.state["wait_until_bound"], r.memo = nil, privateData{RefreshSkipped: true}
	assert.Equal(t, false, r.plan(config).plan["wait_until_bound"])
}

func TestAZeroIsSentOnlyWhileItIsWritten(t *testing.T) {
	config := func(security string) string {
		return workload(``, `container: [{name: a, image: "a:1", security_context: [{`+security+`}]}]`)
	}
	const path = podPath + ".containers[0].securityContext"
	r := &resource{t: t, kind: deployment}
	r.apply(config(``), `{}`)
	r.has(path, `{"allowPrivilegeEscalation": true}`)
	r.isSettled(config(`privileged: false`))

	p := r.apply(config(`run_as_non_root: false`), `{}`)
	r.has(path+".runAsNonRoot", `false`)
	require.Len(t, p.changes, 1)
	assert.Equal(t, "spec[0].template[0].spec[0].container[0].security_context[0].run_as_non_root", p.changes[0].Path.String())
	r.isSettled(config(`run_as_non_root: false`))

	r.apply(config(``), `{}`)
	r.has(path+".runAsNonRoot", `null`)
}

func TestTheZerosOfAnIgnoredBlockWereNotWritten(t *testing.T) {
	r := &resource{t: t, kind: deployment}
	r.apply(workload(``, `container: [{name: a, image: "a:1", security_context: [{run_as_user: "1"}]}]`), `{}`)
	ignored, err := json.Marshal(map[string]any{"spec": r.state["spec"]})
	require.NoError(t, err)
	r.isSettled(string(ignored))
}

func TestAnUnsetArgumentWhoseZeroCountsIsNullForIgnoreChangesAndGeneratedConfiguration(t *testing.T) {
	const security = "spec[0].template[0].spec[0].container[0].security_context[0]."
	r := &resource{t: t, kind: deployment}
	r.apply(workload(``, `container: [{name: a, image: "a:1", security_context: [{run_as_user: "1"}]}]`), `{}`)
	assert.Equal(t, []string{security + "run_as_non_root"}, morph.Texts(deployment.arguments().NullPaths(r.state)))

	for live, want := range map[string]any{`{storageClassName: ""}`: "", `{}`: nil} {
		imported := persistentVolumeClaim.argumentsFromLive(tree(t, `{spec: `+live+`}`), nil, nil, schemaOverlay{}, session.Settings{})
		assert.Equal(t, want, morph.KnownPath("spec[0].storage_class_name").Get(persistentVolumeClaim.arguments().Configuration(imported)), live)
	}
}

func TestWhatAdmissionAddedUnderAnEarlierProviderStaysWhetherOrNotItIsConfigured(t *testing.T) {
	const ours = `{manager: HashiCorp, fieldsV1: {"f:metadata": {"f:labels": {"f:own": {}}},
		"f:spec": {"f:containers": {'k:{"name":"a"}': {"f:name": {}, "f:image": {}, "f:workingDir": {}}}}}}`
	config := func(labels, container, more string) string {
		return `{metadata: [{name: it, labels: {` + labels + `}}], spec: [{container: [{name: a, image: "a:1", ` + container + `}` + more + `]}]}`
	}
	whole := config(`own: a, mesh: b`, `working_dir: /a, env: [{name: X, value: z}]`, `, {name: proxy}`)
	r := &resource{t: t, kind: pod}
	r.apply(whole, `{metadata: {managedFields: [`+ours+`]}}`)
	r.memo = privateData{configured: configured{Admitted: pod.arguments().FindAdmitted(r.live, attr.AuthorsOf(r.live, isTypedManager))}}
	r.isSettled(whole)
	r.isSettled(config(`own: a`, `working_dir: /a`, ``))
	assert.Equal(t, "spec[0].container[0].working_dir", replaced(r.plan(config(`own: a`, ``, ``))))

	assert.Empty(t, replaced(r.apply(config(`own: c`, `working_dir: /a`, ``), `{}`)))
	r.has("metadata.labels", `{"own": "c", "mesh": "b"}`)
	r.isSettled(config(`own: c`, `working_dir: /a`, ``))
}

func TestAComputedMapWhoseEntriesAreAllNullIsLeftToTheServer(t *testing.T) {
	config := `{metadata: [{name: it, labels: {team: null}}], ` + workload(``, app)[1:]
	r := &resource{t: t, kind: job}
	r.apply(config, `{metadata: {labels: {app: copied}}}`)
	r.isSettled(config)
}

func TestDroppingWhatTheServerWouldChooseAgainReplacesNothing(t *testing.T) {
	config := func(pod, container string) string {
		return `{spec: [{` + pod + `container: [{name: a, image: "a:1", ` + container + `}]}]}`
	}
	const limits = `limits: {cpu: "1"}`
	for _, c := range []struct{ before, after, wants string }{
		{config(``, `resources: [{}]`), config(``, ``), ""},
		{config(``, `resources: [{`+limits+`, requests: {cpu: 1000m}}]`), config(``, `resources: [{`+limits+`}]`), ""},
		{config(`service_account_name: default, `, `image_pull_policy: IfNotPresent`), config(``, ``), ""},
		{config(``, `image_pull_policy: Always`), config(``, ``), "spec[0].container[0].image_pull_policy"},
		{config(``, `resources: [{`+limits+`}]`), config(``, ``), "spec[0].container[0].resources"},
	} {
		r := &resource{t: t, kind: pod}
		r.apply(c.before, `{}`)
		assert.Equal(t, c.wants, replaced(r.plan(c.after)), c.before)
	}
}

func TestDerivedValuesStayWithTheirItemAndFollowTheirSource(t *testing.T) {
	r := &resource{t: t, kind: service}
	r.apply(`{spec: [{type: NodePort, port: [{name: a, port: 80}, {name: b, port: 81}]}]}`,
		`{spec: {clusterIP: 127.0.0.9, ports: [{targetPort: 80, nodePort: 30000}, {targetPort: 81, nodePort: 30001}]}}`)

	p := r.apply(`{spec: [{type: NodePort, port: [{name: b, port: 82}]}]}`, `{}`)
	r.has("spec.ports", `[{"name": "b", "port": 82, "protocol": "TCP", "nodePort": 30001}]`)
	assert.Equal(t, unknown, morph.KnownPath("metadata[0].resource_version").Get(p.plan))
	assert.Equal(t, "127.0.0.9", morph.KnownPath("spec[0].cluster_ip").Get(p.plan))

	p = r.plan(`{spec: [{type: ExternalName, port: [{name: b, port: 82}]}]}`)
	assert.Equal(t, unknown, morph.KnownPath("spec[0].cluster_ip").Get(p.plan))
	assert.Empty(t, replaced(p))
	assert.Equal(t, "spec[0].cluster_ip", replaced(r.plan(`{spec: [{type: NodePort, cluster_ip: None, port: [{name: b, port: 82}]}]}`)))
}

func TestAPullPolicyThatTheServerChoseFollowsTheImage(t *testing.T) {
	r := &resource{t: t, kind: deployment}
	r.apply(workload(``, app), `{spec: {template: {spec: {containers: [{imagePullPolicy: IfNotPresent}]}}}}`)
	for image, want := range map[string]any{"a:2": "IfNotPresent", "a@sha256:0": "IfNotPresent", "a:latest": unknown, "host:5000/a": unknown} {
		p := r.plan(workload(``, `container: [{name: a, image: "`+image+`"}]`))
		assert.Equal(t, want, morph.KnownPath("spec[0].template[0].spec[0].container[0].image_pull_policy").Get(p.plan), image)
	}
}

func TestAChangeOfAWaitAloneLeavesTheResultsKnown(t *testing.T) {
	r := &resource{t: t, kind: service}
	r.apply(`{spec: [{}]}`, `{}`)
	p := r.plan(`{spec: [{}], wait_for_load_balancer: false}`)
	assert.Len(t, p.changes, 1)
	assert.True(t, payload.Known(p.plan))
}

func TestAnImportedWaitIsStoredOnlyBesideARealChange(t *testing.T) {
	r := &resource{t: t, kind: service}
	r.apply(`{spec: [{}]}`, `{}`)
	r.memo, r.state["wait_for_load_balancer"] = privateData{}, nil
	r.isSettled(`{spec: [{}], wait_for_load_balancer: false}`)
	assert.Equal(t, false, r.plan(`{spec: [{type: NodePort}], wait_for_load_balancer: false}`).plan["wait_for_load_balancer"])
}

func TestAClaimIsReplacedOnlyForASizeThatTheConfigurationLowers(t *testing.T) {
	config := func(size string) string {
		return `{spec: [{access_modes: [ReadWriteOnce], resources: [{requests: {storage: ` + size + `}}]}]}`
	}
	r := &resource{t: t, kind: persistentVolumeClaim}
	r.apply(config("2Gi"), `{}`)
	assert.Empty(t, replaced(r.plan(config("3Gi"))))
	assert.Equal(t, "spec[0].resources[0].requests", replaced(r.plan(config("1Gi"))))
	assert.Contains(t, r.warnings[0].Summary, "Data may be lost with PersistentVolumeClaim default/it")

	r.edit(`{spec: {resources: {requests: {storage: 5Gi}}}}`, r.state)
	r.isSettled(config("2Gi"))
	assert.Contains(t, r.warnings[0].Detail, "has 5Gi of storage")
}

func TestABlankClassIsSentToANewClaimAndChangesNoOldOne(t *testing.T) {
	const config = `{spec: [{access_modes: [ReadWriteOnce], storage_class_name: "", resources: [{}]}]}`
	r := &resource{t: t, kind: persistentVolumeClaim}
	r.apply(config, `{}`)
	r.has("spec.storageClassName", `""`)
	r.memo = privateData{}
	r.edit(`{spec: {storageClassName: standard}}`, r.state)
	r.isSettled(config)
}

func TestAnImportPlansNothingForOtherWordsButDoesForAnotherName(t *testing.T) {
	const sources = `volume: [{name: bare}, {name: all, projected: [{sources: [{secret: [{name: a}, {name: b}], config_map: [{name: c}]}]}]}]`
	config := workload(`service_name: s, update_strategy: [{rolling_update: [{}]}], `, sources)
	r := &resource{t: t, kind: statefulSet}
	r.apply(config, `{}`)
	r.has(podPath+".volumes[1].projected.sources", `[{"secret": {"name": "a"}}, {"secret": {"name": "b"}}, {"configMap": {"name": "c"}}]`)
	r.isSettled(config)

	r.memo = privateData{}
	r.edit(`{}`, nil)
	assert.True(t, payload.Equal(r.state, r.plan(config).plan))
	assert.Equal(t, "metadata[0].name", replaced(r.plan(`{metadata: [{name: other}], `+config[1:])))
}

func TestARestartStaysEvenIfAnEarlierProviderStoredIt(t *testing.T) {
	const annotations = "spec[0].template[0].metadata[0].annotations"
	r := &resource{t: t, kind: deployment}
	r.apply(workload(``, app), `{spec: {template: {metadata: {annotations: {`+restartedAt+`: today}}}}}`)
	assert.Empty(t, morph.KnownPath(annotations).Get(r.state))
	r.state = payload.Object(morph.KnownPath(annotations).Set(r.state, map[string]any{restartedAt: "today"}))
	r.apply(workload(`paused: true, `, app), `{}`)
	r.has("spec.template.metadata.annotations", `{"`+restartedAt+`": "today"}`)
}

func TestWhatHasNoOwnerIsAdmissionsAndNoDrift(t *testing.T) {
	const ours = `{manager: terraform-provider-kubernetes, fieldsV1: {"f:spec": {"f:securityContext": {}, "f:tolerations": {}, "f:nodeSelector": {},
		"f:containers": {'k:{"name":"a"}': {"f:name": {}, "f:image": {}}}}}}`
	const injected = `spec: {priorityClassName: p, nodeSelector: {pool: p}, securityContext: {fsGroup: 7}, tolerations: [{}, {key: gpu}],
		containers: [{env: [{name: X}]}, {name: proxy}]}`
	const config = `{spec: [{node_selector: {own: a}, toleration: [{key: own}], ` + app + `}]}`
	r := &resource{t: t, kind: pod}
	r.apply(config, `{metadata: {labels: {injected: "yes"}, managedFields: [`+ours+`]}, `+injected+`}`)
	r.isSettled(config)

	r.edit(`{metadata: {managedFields: [{}, {manager: kubectl, fieldsV1: {"f:spec": {"f:priorityClassName": {}}}}]}}`, r.state)
	assert.Equal(t, "spec[0].priority_class_name", replaced(r.plan(config)))
}

func TestLimitsThatTheServerCopiedFollowTheirSource(t *testing.T) {
	config := func(most string) string { return `{spec: [{limit: [{type: Container, max: {cpu: "` + most + `"}}]}]}` }
	r := &resource{t: t, kind: limitRange}
	r.apply(config("1"), `{}`)
	r.isSettled(config("1"))
	r.apply(config("2"), `{}`)
	r.has("spec.limits[0].default", `{"cpu": "2"}`)
	r.has("spec.limits[0].defaultRequest", `{"cpu": "2"}`)
}

func TestGeneratedConfigurationHasNoDefaultAndNothingAssigned(t *testing.T) {
	live := tree(t, `{metadata: {name: it, namespace: shop, uid: u}, spec: {type: ClusterIP, clusterIP: 127.0.0.9, clusterIPs: [127.0.0.9],
		ipFamilyPolicy: SingleStack, internalTrafficPolicy: Local, sessionAffinity: None, ports: [{port: 80, protocol: TCP, targetPort: http}]}}`)
	got, err := json.Marshal(withoutEmpty(service.arguments().Configuration(service.argumentsFromLive(live, nil, nil, schemaOverlay{}, session.Settings{}))))
	require.NoError(t, err)
	assert.JSONEq(t, `{"metadata": [{"name": "it", "namespace": "shop"}],
		"spec": [{"internal_traffic_policy": "Local", "port": [{"port": 80, "target_port": "http"}]}]}`, string(got))
}

func withoutEmpty(value any) any {
	for key, inner := range payload.Object(value) {
		withoutEmpty(inner)
		if inner == nil || payload.Equal(inner, []any{}) {
			delete(payload.Object(value), key)
		}
	}
	for _, item := range payload.List(value) {
		withoutEmpty(item)
	}
	return value
}

func TestAnAbsentValueShowsAsWhatItsAbsenceMeans(t *testing.T) {
	assert.Equal(t, false, storageClass.argumentsFromLive(tree(t, `{provisioner: p}`), nil, nil, schemaOverlay{}, session.Settings{})["allow_volume_expansion"])
	assert.Equal(t, true, serviceAccount.argumentsFromLive(tree(t, `{kind: ServiceAccount}`), nil, nil, schemaOverlay{}, session.Settings{})["automount_service_account_token"])
}

func TestTheOldIngressSpeaksTheServedVersion(t *testing.T) {
	const config = `{spec: [{backend: [{service_name: a, service_port: "80"}], rule: [{http: [{path: [{backend: [{service_name: b, service_port: web}]}]}]}]}]}`
	r := &resource{t: t, kind: betaIngress}
	r.apply(config, `{}`)
	assert.Equal(t, cluster.Ref{APIVersion: "networking.k8s.io/v1", Kind: "Ingress", Namespace: "default", Name: "it"}, cluster.RefOf(r.live))
	r.has("spec", `{"defaultBackend": {"service": {"name": "a", "port": {"number": 80}}},
		"rules": [{"http": {"paths": [{"pathType": "ImplementationSpecific", "backend": {"service": {"name": "b", "port": {"name": "web"}}}}]}}]}`)
	r.isSettled(config)
}
