package sequence

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/oracle"
)

// terraform keeps one resource's state, and calls the provider in the order that the CLI does.
type terraform struct {
	t              *testing.T
	host, typeName string
	state          instance
	tainted        bool
	// extraFaults is 0 unless the run has a fault that can strike several objects, each of which may report it.
	extraFaults int

	// applying is the process of the latest apply, and interrupted whether the user has asked that to end.
	applying    atomic.Pointer[process]
	interrupted atomic.Bool
}

// errHalted is a replacement that the user interrupted after its delete. Terraform then begins no create.
var errHalted = errors.New("interrupted between the delete and the create")

// configuration gives the arguments. It sees the prior state for the sake of ignore_changes.
type configuration func(prior cty.Value) arguments

type action string

const (
	noAction      action = "nothing"
	createAction  action = "create"
	updateAction  action = "update"
	replaceAction action = "replace"
	destroyAction action = "destroy"
)

// plan is a saved plan, with the warnings that the user saw before approving it.
type plan struct {
	action action
	// prior is the refreshed state, which only an apply stores.
	prior, planned instance
	warnings       []string
}

func (p plan) deletes() bool { return p.action == replaceAction || p.action == destroyAction }

func (tf *terraform) start() *process {
	p := start(tf.t, tf.host, tf.typeName)
	p.extraFaults = tf.extraFaults
	return p
}

// interrupt ends the running apply in the given way. It may be called from any goroutine.
func (tf *terraform) interrupt(end func(*process)) {
	tf.interrupted.Store(true)
	end(tf.applying.Load())
}

func (tf *terraform) save(p *process, state instance) {
	tf.state = state
	if state.value.IsNull() {
		tf.state, tf.tainted = instance{value: p.null()}, false
	}
	requireNoSecret(tf.t, string(p.store(state.value))+string(state.private))
}

// plan is terraform plan, with -replace if forced is set. The provider is not told of that option.
func (tf *terraform) plan(config configuration, forced bool) (plan, error) {
	p := tf.start()
	fresh := p.object(config(p.null()))
	p.validate(fresh)
	prior, err := p.read(p.load(tf.state))
	if err != nil {
		return plan{}, err
	}
	if prior.value.IsNull() {
		planned, _, err := p.plan(instance{value: p.null()}, fresh)
		return plan{createAction, prior, planned, p.warnings}, err
	}
	if tf.tainted {
		planned, _, err := p.plan(instance{value: p.null()}, fresh)
		return plan{replaceAction, prior, planned, p.warnings}, err
	}
	planned, replace, err := p.plan(prior, p.object(config(prior.value)))
	shown := p.warnings
	switch {
	case err != nil:
		return plan{warnings: shown}, err
	case replace || forced:
		// The create is planned with the first call's private data, and its warnings are dropped.
		planned, _, err = p.plan(instance{p.null(), planned.private, planned.identity}, fresh)
		if err != nil {
			return plan{warnings: shown}, err
		}
		return plan{replaceAction, prior, planned, shown}, nil
	case planned.value.RawEquals(prior.value):
		return plan{noAction, prior, planned, shown}, nil
	}
	return plan{updateAction, prior, planned, shown}, nil
}

// planDestroy is terraform plan -destroy. It refreshes by an ordinary plan, whose warnings are
// dropped, and then plans with a null configuration in a new process.
func (tf *terraform) planDestroy(config configuration) (plan, error) {
	refresh, err := tf.plan(config, false)
	if err != nil || refresh.prior.value.IsNull() {
		return plan{action: noAction, prior: refresh.prior}, err
	}
	p := tf.start()
	planned, _, err := p.plan(refresh.prior, p.null())
	return plan{destroyAction, refresh.prior, planned, p.warnings}, err
}

// apply carries out a plan in a new process, now that the whole configuration is known.
func (tf *terraform) apply(approved plan, config configuration) (warnings []string, err error) {
	p := tf.start()
	tf.applying.Store(p)
	tf.interrupted.Store(false)
	tf.save(p, approved.prior)
	if approved.deletes() {
		err = tf.delete(p, approved)
	}
	writes := approved.action != noAction && approved.action != destroyAction
	switch {
	case err != nil || !writes:
	case tf.interrupted.Load():
		err = errHalted
	default:
		err = tf.write(p, approved, config)
	}
	return p.warnings, err
}

// delete gets the plan's private data, not the state's. In a replacement that is the planned create's.
func (tf *terraform) delete(p *process, approved plan) error {
	result, err := p.apply(tf.state, instance{p.null(), approved.planned.private, approved.planned.identity}, p.null())
	tf.save(p, result)
	return err
}

// write plans again, from the stored state and with no Read, and applies that second plan.
func (tf *terraform) write(p *process, approved plan, config configuration) error {
	prior := tf.state
	known := p.object(config(prior.value))
	p.validate(known)
	second, replace, err := p.plan(prior, known)
	if err != nil {
		return err
	}
	require.False(tf.t, replace, "a replacement first appeared in the second plan")
	require.NoError(tf.t, oracle.SecondPlan(approved.planned.value, second.value))
	if second.value.RawEquals(prior.value) {
		return nil
	}
	result, err := p.apply(prior, second, known)
	tf.tainted = err != nil && prior.value.IsNull()
	tf.save(p, result)
	return err
}
