package sequence

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
)

// world is one sequence: a resource, its objects, and the cluster that they are in.
type world struct {
	t         *testing.T
	random    *rand.Rand
	namespace namespace
	proxy     *faults.Proxy
	tf        *terraform

	resource resource
	settings settings
	// objects are configured, and spare are those that a bundle's text lacks for now.
	objects, spare []*object
	// focus is the object that the current step is taken on.
	focus *object

	// tracked are all the objects that the rules watch, those under earlier names too.
	tracked   []ref
	strangers []string
}

// run is one plan and its apply, with what the step knows of them.
type run struct {
	// replace and destroy are the CLI's options.
	replace, destroy bool
	// mayReplace is set if the step gave the provider a reason to replace the object that it is taken on.
	mayReplace bool
	// refused is set if the server refuses the manifest, and would say so to a dry run.
	refused bool
	// meanwhile, if set, happens between the plan and its apply.
	meanwhile func()
	// mishap, if set, strikes during the apply.
	mishap *mishap
}

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func (w *world) coin() bool { return pick(w, true, false) }

func (w *world) track(r ref) {
	if slices.Contains(w.tracked, r) {
		return
	}
	w.tracked = append(w.tracked, r)
	w.t.Cleanup(func() {
		w.namespace.delete(r)
		w.namespace.release(r)
	})
}

func (w *world) configuration(known bool) configuration {
	return func(prior cty.Value) arguments { return w.resource.arguments(w.t, w.objects, w.settings, known, prior) }
}

// attempt runs Terraform, and once more with the allow_data_loss that its error advises for a sound configuration.
func (w *world) attempt(r run) error {
	err := w.runOnce(r)
	advice := lossAdvice.FindStringSubmatch(fmt.Sprint(err))
	if r.refused || advice == nil {
		return err
	}
	w.t.Logf("configure %s", advice[0])
	require.NoError(w.t, json.Unmarshal([]byte(advice[1]), &w.settings.allowedLosses))
	r.meanwhile = nil
	return w.runOnce(r)
}

var lossAdvice = regexp.MustCompile(`allow_data_loss = (\[.*\])`)

// runOnce runs Terraform, fails the test if that breaks a safety rule, and returns Terraform's error.
func (w *world) runOnce(r run) error {
	o := w.observe(r)
	w.t.Logf("terraform (-replace %t, -destroy %t) plans %q; error: %v", r.replace, r.destroy, o.plan.action, o.err)
	for configured, live := range o.applied() {
		configured.follow(live, o.before.find(configured.uid), o.sharing)
	}
	if err := o.breaches(); err != nil {
		require.FailNow(w.t, err.Error(), "warnings of the plan: %q\nwarnings of the apply: %q", o.plan.warnings, o.applyWarnings)
	}
	for configured, live := range o.applied() {
		configured.settle(live)
		if configured.ownsClaims {
			w.provideClaim(live)
		}
	}
	if o.converged() && len(o.leftForTheNextPlan()) > 0 {
		w.t.Log("apply again, as the warning says")
		w.settings.veiled = false
		return w.attempt(run{})
	}
	return o.err
}

func (w *world) observe(r run) outcome {
	for _, configured := range w.objects {
		w.track(configured.ref())
	}
	o := outcome{
		run: r, objects: w.objects, focus: w.focus, sharing: w.settings.sharing, bundle: w.resource.isBundle(),
		veiled: isVeiled(w.objects, w.settings), tainted: w.tf.tainted, before: w.namespace.snapshot(w.tracked),
		allowedLosses: w.settings.allowedLosses,
	}
	if r.destroy {
		o.plan, o.err = w.tf.planDestroy(w.configuration(false))
	} else {
		o.plan, o.err = w.tf.plan(w.configuration(false), r.replace)
	}
	if o.err == nil {
		if r.meanwhile != nil && o.plan.action != noAction {
			r.meanwhile()
			o.before = w.namespace.snapshot(w.tracked)
		}
		o.applyWarnings, o.err = w.apply(o.plan, r.mishap)
	}
	w.proxy.Clear()
	w.tf.extraFaults = 0
	o.after, o.strangers = w.namespace.snapshot(w.tracked), w.strangers
	if o.converged() {
		o.next, o.nextErr = w.tf.plan(w.configuration(true), false)
	}
	return o
}

func (w *world) apply(approved plan, m *mishap) (warnings []string, err error) {
	if m != nil {
		w.arm(m)
		defer m.await()
	}
	return w.tf.apply(approved, w.configuration(true))
}

// expectFaultsEverywhere lets each object of a bundle report an error of its own in the next run.
func (w *world) expectFaultsEverywhere() { w.tf.extraFaults = len(w.objects) + len(w.spare) - 1 }

// converge runs Terraform until it succeeds, now and then through a fault. Only an injected
// refusal and a true conflict may make it fail, each of them once.
func (w *world) converge(r run) {
	refusing := w.inject()
	err := w.attempt(r)
	r.meanwhile = nil
	if refusing && err != nil && strings.Contains(err.Error(), injectedRefusal) {
		err = w.attempt(r)
	}
	if w.isConflict(err) {
		w.t.Log("configure force_conflicts")
		w.settings.force = true
		err = w.attempt(r)
	}
	require.NoError(w.t, err, "a sound configuration does not apply")
	w.unveil()
}

// unveil ends what holds for one change only: unknown values, and consent to a loss.
func (w *world) unveil() {
	w.settings.veiled, w.settings.allowedLosses = false, nil
	for _, o := range slices.Concat(w.objects, w.spare) {
		o.veil = nil
	}
}

// isConflict reports whether the provider stopped, with the right advice, at a value that a controller holds.
func (w *world) isConflict(err error) bool {
	if err == nil || w.settings.force || !strings.Contains(err.Error(), "force_conflicts") {
		return false
	}
	namesManager := slices.ContainsFunc(controllers, func(manager string) bool { return strings.Contains(err.Error(), manager) })
	return namesManager && slices.ContainsFunc(w.objects, func(o *object) bool { return o.isContested(w.settings.sharing) })
}
