package object

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func TestAWriteSendsRemovesAndKeepsTheRightFields(t *testing.T) {
	const scaled = `tuner {"f:spec": {"f:replicas": {}}}`
	drifted := func(p *Prior) {
		p.Record.Applied, p.Record.Drift = manifestOf(t, deployment, `{"spec": {"replicas": 2}}`), []Drift{{Path: paths("spec.replicas")[0]}}
	}
	// Stored is the manifest unless given, and so is sent.
	for name, c := range map[string]struct {
		kind, manifest, stored, live, owner string
		spec                                Spec
		prior                               func(*Prior)
		sent, remove, keep                  string
	}{
		"drift is put back": {
			kind: deployment, manifest: `{"spec": {"replicas": 2}}`, stored: `{"spec": {"replicas": 5}}`, live: `{"spec": {"replicas": 5}}`, owner: scaled, prior: drifted,
		},
		"drift that has just become computed is not": {
			kind: deployment, manifest: `{"spec": {"replicas": 2}}`, stored: `{"spec": {"replicas": 5}}`, live: `{"spec": {"replicas": 5}}`, owner: scaled, prior: drifted,
			spec: Spec{Computed: paths("spec.replicas")}, sent: `{}`,
		},
		"an ignored value is left, though it has changed again": {
			kind: deployment, manifest: `{"spec": {"replicas": 5}}`, live: `{"spec": {"replicas": 6}}`, owner: scaled, prior: drifted, sent: `{}`,
		},
		"a controller's bookkeeping is never sent": {
			kind: deployment, manifest: `{"metadata": {"annotations": {"deployment.kubernetes.io/revision": "1"}}}`, live: `{}`, sent: `{}`,
		},
		"a blank volume is left to the binder": {
			kind: claim, manifest: `{"spec": {"volumeName": "", "storageClassName": ""}}`, live: `{"spec": {"volumeName": "v"}}`,
			sent: `{"spec": {"storageClassName": ""}}`, keep: "spec.volumeName",
		},
		"an imported Secret keeps its values": {
			kind: secret, manifest: `{}`, live: `{"data": {"a": "Yg=="}}`, prior: func(p *Prior) { p.Record.Takeover = true }, keep: "data",
		},
		"a dropped account goes with its mirror": {
			kind: "v1 Pod", manifest: `{"spec": {}}`, live: `{"spec": {"serviceAccountName": "a", "serviceAccount": "a"}}`,
			owner: `Terraform {"f:spec": {"f:serviceAccountName": {}}}`, remove: "spec.serviceAccountName spec.serviceAccount",
		},
		"an item that was renamed by hand goes": {
			kind: widget, manifest: `{"spec": {"env": [{"name": "a", "value": "1"}]}}`, live: `{"spec": {"env": [{"name": "b", "value": "1"}]}}`,
			owner: `kubectl-edit {"f:spec": {"f:env": {"k:{\"name\":\"b\"}": {}}}}`, remove: "spec.env[0]",
		},
		"but not if nothing may be forced": {
			kind: widget, manifest: `{"spec": {"env": [{"name": "a", "value": "1"}]}}`, live: `{"spec": {"env": [{"name": "b", "value": "1"}]}}`,
			owner: `kubectl-edit {"f:spec": {"f:env": {"k:{\"name\":\"b\"}": {}}}}`, spec: Spec{Force: new(false)},
		},
		"our last label goes without those that nobody owns": {
			kind: widget, manifest: `{}`, stored: `{"metadata": {"labels": {"a": "1"}}}`, live: `{"metadata": {"labels": {"a": "1", "injected": "1"}}}`,
			owner: `Terraform {"f:metadata": {"f:labels": {"f:a": {}}}}`, sent: `{"metadata": {"labels": {}}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			prior := priorOf(t, c.kind, cmp.Or(c.stored, c.manifest))
			if c.prior != nil {
				c.prior(prior)
			}
			c.spec.Manifest = manifestOf(t, c.kind, c.manifest)
			w := intentOf(c.spec, prior).planApply(liveOf(t, c.kind, c.live, cmp.Or(c.owner, "other {}")))
			assert.Equal(t, tree(t, cmp.Or(c.sent, c.manifest)), content(w.sent))
			assert.Equal(t, c.remove, spelt(w.remove))
			assert.Equal(t, c.keep, spelt(w.keep))
		})
	}
}

func TestOnlyAnObjectThatIsOursOrMayBeAdoptedIsWrittenTo(t *testing.T) {
	ours := liveOf(t, widget, `{}`)
	strangers := payload.With(ours, "theirs", "metadata", "uid")
	prior := func(change func(*Prior)) *Prior {
		p := priorOf(t, widget, `{}`)
		change(p)
		return p
	}
	for name, c := range map[string]struct {
		prior            *Prior
		live             map[string]any
		owner            string
		refusal, newMark string
	}{
		"a new object":                     {owner: "me"},
		"one that exists":                  {live: ours, refusal: "already exists"},
		"one to adopt":                     {live: withOwnerAnnotation(ours, "them"), owner: "me", newMark: "me"},
		"one that was released":            {live: withOwnerAnnotation(ours, handedOffOwner), owner: "me"},
		"ours, which another has adopted":  {prior: priorOf(t, widget, `{}`), live: withOwnerAnnotation(ours, "them"), newMark: "them"},
		"ours, being deleted":              {prior: priorOf(t, widget, `{}`), live: payload.With(ours, "now", "metadata", "deletionTimestamp"), refusal: "being deleted"},
		"a stranger's, new since the plan": {prior: priorOf(t, widget, `{}`), live: strangers, refusal: "another object has its name"},
		"a stranger's that the plan named": {prior: prior(func(p *Prior) { p.Record.Recreated = true }), live: strangers},
		"one on another cluster":           {prior: prior(func(p *Prior) { p.Moved = true }), live: strangers, refusal: "already exists"},
	} {
		w := intentOf(Spec{Manifest: manifestOf(t, widget, `{}`), AdoptionID: c.owner}, c.prior).planApply(c.live)
		if c.refusal != "" {
			require.ErrorContains(t, w.checkWritable(), c.refusal, name)
			continue
		}
		require.NoError(t, w.checkWritable(), name)
		assert.Equal(t, c.newMark, ownerAnnotationOf(w.sent), name)
	}
}

func TestWriteOnlyValuesStayAsTheyAreWhileTheirRevisionDoes(t *testing.T) {
	prior := priorOf(t, widget, `{}`)
	prior.Record.WriteOnly = tree(t, `{"spec": {"token": null}}`)
	for keep, want := range map[bool]string{true: "live", false: "configured"} {
		spec := Spec{Manifest: prior.Manifest, WriteOnly: tree(t, `{"spec": {"token": "configured"}}`), KeepWriteOnly: keep}
		w := intentOf(spec, prior).planApply(liveOf(t, widget, `{"spec": {"token": "live"}}`))
		assert.Equal(t, want, payload.Text(w.sent, "spec", "token"))
		assert.Equal(t, prior.Record.WriteOnly, w.record(w.live).WriteOnly)
		assert.Empty(t, w.record(w.live).Visible(w.live)["spec"])
	}
}

func TestANewObjectNeverGetsThePlaceholder(t *testing.T) {
	prior := priorOf(t, secret, `{"data": {"a": "`+morph.Placeholder+`"}}`)
	prior.Record.Applied = manifestOf(t, secret, `{"data": {"a": "Yg=="}}`)
	assert.Equal(t, tree(t, `{"data": {"a": "Yg=="}}`), content(intentOf(Spec{Manifest: prior.Manifest}, prior).planApply(nil).sent))
}

func TestAnAnswerHasLostWhatTheObjectHadAndWhatWasSentEmpty(t *testing.T) {
	prior := priorOf(t, widget, `{"a": [1], "empty": {}, "pruned": 1}`)
	w := intentOf(Spec{Manifest: prior.Manifest}, prior).planApply(liveOf(t, widget, `{"a": [1]}`))
	for answer, lost := range map[string]bool{`{"a": [1], "empty": {}}`: false, `{"empty": {}}`: true, `{"a": [1]}`: true} {
		assert.Equal(t, lost, w.lostValues(liveOf(t, widget, answer)), answer)
	}
}

func TestASimulationHasWhatTheWriteWouldLeave(t *testing.T) {
	prior := priorOf(t, widget, `{"spec": {"dropped": 1}}`)
	w := intentOf(Spec{Manifest: manifestOf(t, widget, `{"spec": {"env": [{"name": "a", "value": "1"}]}}`)}, prior).planApply(liveOf(t, widget,
		`{"spec": {"dropped": 1, "env": [{"name": "theirs"}, {"name": "a", "valueFrom": {}}]}}`,
		`Terraform {"f:spec": {"f:dropped": {}}}`, `operator {"f:spec": {"f:env": {"k:{\"name\":\"a\"}": {"f:valueFrom": {}}}}}`))
	obstacles := paths("spec.env[1].valueFrom")
	assert.Equal(t, tree(t, `{"spec": {"env": [{"name": "theirs"}, {"name": "a", "value": "1"}]}}`), content(w.predictObject(obstacles)))
	assert.Equal(t, ownership.Conflicts{{Path: paths("spec.env[0]")[0], Field: "spec.env[1].valueFrom", Manager: "operator"}}, w.conflictsAt(obstacles))
}

func TestASuccessorIsTriedWithoutWhatTheOldObjectHolds(t *testing.T) {
	for _, c := range []struct{ old, successor, tried string }{
		{`{"clusterIP": "a", "ports": [{"nodePort": 1}]}`, `{"clusterIP": "a", "ports": [{"nodePort": 2}, {"nodePort": 1}]}`, `{"ports": [{"nodePort": 2}, {}]}`},
		{`{"clusterIP": "None"}`, `{"clusterIP": "None"}`, `{"clusterIP": "None"}`},
	} {
		w := intentOf(Spec{Manifest: manifestOf(t, service, `{"spec": `+c.successor+`}`)}, nil).planApply(nil)
		assert.Equal(t, tree(t, c.tried), withoutValuesHeldBy(liveOf(t, service, `{"spec": `+c.old+`}`), w)["spec"])
	}
}

func TestAMergePatchNullsWhatIsGoneAndSkipsWhatIsEqual(t *testing.T) {
	assert.Equal(t, tree(t, `{"a": {"b": null, "d": 2}, "list": [2]}`),
		mergePatch(tree(t, `{"a": {"b": 1, "c": 1}, "list": [1], "same": 1}`), tree(t, `{"a": {"c": 1, "d": 2}, "list": [2], "same": 1}`)))
}
