package sequence

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/oracle"
)

// terraform keeps one resource's state, and calls the provider in the order that the CLI does.
type terraform struct {
	t       *testing.T
	host    string
	state   instance
	tainted bool
	// meanwhile, if set, happens once between a plan and its apply.
	meanwhile func()
}

// configuration gives the arguments. It sees the prior state for the sake of ignore_changes.
type configuration func(prior cty.Value) arguments

type change struct {
	planned cty.Value
	replace bool
}

func (tf *terraform) isEmpty(c change) bool { return !c.replace && c.planned.RawEquals(tf.state.value) }

func (tf *terraform) save(p process, state instance) {
	if tf.state = state; state.value.IsNull() {
		tf.state, tf.tainted = instance{value: p.null()}, false
	}
	requireNoSecret(tf.t, string(p.store(state.value))+string(state.private))
}

func (tf *terraform) plan(config configuration) (change, error) {
	p := start(tf.t, tf.host)
	p.validate(p.object(config(p.null())))
	prior, err := p.read(p.load(tf.state))
	if err != nil {
		return change{}, err
	}
	tf.save(p, prior)
	if !tf.tainted {
		planned, replace, err := p.plan(tf.state, p.object(config(prior.value)))
		if err != nil || !replace {
			return change{planned: planned.value}, err
		}
	}
	planned, _, err := p.plan(instance{value: p.null(), private: prior.private}, p.object(config(p.null())))
	return change{planned.value, true}, err
}

// apply plans with what is known early, and then applies in a new process, with all known.
func (tf *terraform) apply(early, final configuration) error {
	first, err := tf.plan(early)
	if err != nil || tf.isEmpty(first) {
		return err
	}
	if tf.meanwhile != nil {
		tf.meanwhile()
		tf.meanwhile = nil
	}
	return tf.carryOut(first, final)
}

func (tf *terraform) carryOut(first change, final configuration) error {
	p := start(tf.t, tf.host)
	if first.replace {
		if err := tf.destroy(p); err != nil {
			return err
		}
	}
	prior := tf.state
	config := p.object(final(prior.value))
	second, replace, err := p.plan(prior, config)
	if err != nil {
		return err
	}
	require.False(tf.t, replace, "a replacement first appeared in the second plan")
	require.NoError(tf.t, oracle.SecondPlan(first.planned, second.value))
	if tf.isEmpty(change{planned: second.value}) {
		return nil
	}
	result, err := p.apply(prior, second, config)
	tf.tainted = err != nil && prior.value.IsNull()
	tf.save(p, result)
	return err
}

func (tf *terraform) destroy(p process) error {
	result, err := p.destroy(tf.state)
	tf.save(p, result)
	return err
}
