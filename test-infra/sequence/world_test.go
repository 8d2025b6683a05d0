package sequence

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/oracle"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// secret begins every write-only value. Its length lets its base64 begin theirs too.
const secret = "s3cr3t"

func mentions(text, value string) bool {
	return strings.Contains(text, value) || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(value)))
}

func requireNoSecret(t *testing.T, text string) {
	require.False(t, mentions(text, secret), "a write-only value is in %s", text)
}

// sharing says how the subject's shared field is left to others.
type sharing string

const (
	unshared sharing = "plain"
	computed sharing = "computed_fields"
	ignored  sharing = "ignore_changes"
)

// world is one sequence: the configuration, and what the cluster is expected to make of it.
type world struct {
	subject
	t         *testing.T
	random    *rand.Rand
	cluster   *testcluster.Cluster
	proxy     *faults.Proxy
	tf        *terraform
	sharing   sharing
	namespace string

	manifest any
	force    bool
	// revision is that of manifest_wo, which is unset at 0.
	revision int

	// uid and applied are the object and the manifest as of the last apply.
	uid, applied any
	// theirs holds, by path, the values that others have set and that may still stand.
	theirs map[string]any
}

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func (w *world) path(text string) func(tree any) any { return pathOf(w.t, text).Get }

func (w *world) set(path string, value any) {
	w.t.Logf("configure %s = %v", path, value)
	w.manifest = with(w.manifest, pathOf(w.t, path), value)
}

func (w *world) turn(k knob) { w.set(k.path, parse(w.t, pick(w, k.values...))) }

func (w *world) allKnobs() []knob { return slices.Concat([]knob{w.shared}, w.knobs, metadataKnobs) }

func (w *world) name() string { return w.path("metadata.name")(w.manifest).(string) }

func (w *world) live() any {
	return parse(w.t, spell(w.t, w.cluster.Get(w.t, w.apiVersion, w.kind, w.namespace, w.name())))
}

func (w *world) token() string { return fmt.Sprintf("%s%03d", secret, w.revision) }

func (w *world) configuration(manifest any) configuration {
	return func(prior cty.Value) arguments {
		given := arguments{"manifest": oracle.Value(w.ignoringChanges(manifest, prior))}
		if w.sharing == computed {
			given["computed_fields"] = cty.ListVal([]cty.Value{cty.StringVal(w.shared.path)})
		}
		if w.force {
			given["field_manager"] = cty.ListVal([]cty.Value{cty.ObjectVal(arguments{"name": cty.NullVal(cty.String), "force_conflicts": cty.True})})
		}
		if w.revision > 0 {
			given["manifest_wo"] = oracle.Value(parse(w.t, fmt.Sprintf(w.writeOnly, w.token())))
			given["manifest_wo_revision"] = cty.StringVal(strconv.Itoa(w.revision))
		}
		return given
	}
}

func (w *world) ignoringChanges(manifest any, prior cty.Value) any {
	if w.sharing != ignored || prior.IsNull() {
		return manifest
	}
	stored := parse(w.t, spell(w.t, ctyjson.SimpleJSONValue{Value: prior.GetAttr("manifest")}))
	return with(manifest, pathOf(w.t, w.shared.path), w.path(w.shared.path)(stored))
}

// apply forces the fields that someone else holds, once the provider has stopped at them.
func (w *world) apply(early any) error {
	err := w.tf.apply(w.configuration(early), w.configuration(w.manifest))
	if err != nil && !w.force && len(w.theirs) > 0 && strings.Contains(err.Error(), testcluster.OtherManager) {
		w.t.Log("force the conflict")
		require.ErrorContains(w.t, err, "force_conflicts")
		w.force = true
		return w.apply(early)
	}
	return err
}

// verify checks what must hold after an apply that succeeded.
func (w *world) verify() {
	w.proxy.Clear()
	live := w.live()
	require.NotNil(w.t, live, "the object does not exist")
	if uid := w.path("metadata.uid")(live); uid != w.uid {
		w.uid, w.applied, w.theirs = uid, w.manifest, map[string]any{}
	}
	for _, k := range w.allKnobs() {
		w.verifyKnob(k, live)
	}
	require.Equal(w.t, w.revision > 0, mentions(spell(w.t, live), secret), "the write-only value in %v", live)
	require.Equal(w.t, w.revision > 0, mentions(spell(w.t, live), w.token()), "the write-only value in %v", live)
	next, err := w.tf.plan(w.configuration(w.manifest))
	require.NoError(w.t, err)
	require.True(w.t, w.tf.isEmpty(next), "the next plan is not empty: %v", oracle.SecondPlan(w.tf.state.value, next.planned))
	w.applied = w.manifest
}

func (w *world) verifyKnob(k knob, live any) {
	path, wanted := k.stored(w.wanted(k))
	got := w.path(path)(live)
	if _, theirs := k.stored(w.theirs[k.path]); got != nil && holds(got, theirs, false) {
		if wanted == nil {
			return
		}
	} else {
		delete(w.theirs, k.path)
	}
	if wanted == nil {
		wanted = parse(w.t, k.fallback)
	}
	require.True(w.t, holds(got, wanted, false), "%s is %#v, and should be %#v", path, got, wanted)
}

// wanted is the configured value, unless the field is left to others.
func (w *world) wanted(k knob) any {
	configured, applied := w.path(k.path)(w.manifest), w.path(k.path)(w.applied)
	if k.path != w.shared.path || w.sharing == unshared {
		return configured
	}
	if w.sharing == ignored || configured == applied {
		if theirs, set := w.theirs[k.path]; set {
			return theirs
		}
	}
	return configured
}
