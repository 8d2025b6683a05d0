package kubectl

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// WaitFor is the block of that name. All that it has must hold.
type WaitFor struct {
	Fields     []WaitField      `json:"field"`
	Conditions []wait.Condition `json:"condition"`
}

// WaitField asks for a field's text.
type WaitField struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	// ValueType is "regex", or else the text must be equal.
	ValueType string `json:"value_type"`
}

// Block returns the engine's form of the blocks.
func Block(blocks []WaitFor) (wait.Block, error) {
	var (
		block  wait.Block
		faults []error
	)
	for _, asked := range blocks {
		block.Conditions = append(block.Conditions, asked.Conditions...)
		for _, field := range asked.Fields {
			pattern, err := field.pattern()
			block.Matches, faults = append(block.Matches, wait.Match{Path: parseQuery(field.Key), Pattern: pattern}), append(faults, err)
		}
	}
	return block, errors.Join(faults...)
}

func (f WaitField) pattern() (*regexp.Regexp, error) {
	switch f.ValueType {
	case "", "eq":
		return regexp.Compile("^" + regexp.QuoteMeta(f.Value) + "$")
	case "regex":
		pattern, err := regexp.Compile(f.Value)
		if err != nil {
			return nil, problem.New("Invalid wait_for block", "The value for the field %s is no regular expression: %s.",
				f.Key, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		}
		return pattern, nil
	}
	return nil, problem.New("Invalid wait_for block", `The value_type for the field %s is %q. Write "eq" or "regex".`, f.Key, f.ValueType)
}

// awaitsRolloutOf reports whether wait_for_rollout applies to a kind.
func (m Major) awaitsRolloutOf(kind kinds.Kind) bool {
	awaited := []kinds.Kind{{Group: "apps", Name: "Deployment"}, {Group: "apiregistration.k8s.io", Name: "APIService"}}
	if m != Gavinbunney {
		awaited = append(awaited, kinds.StatefulSet, kinds.Kind{Group: "apps", Name: "DaemonSet"})
	}
	return slices.Contains(awaited, kind)
}

// waitOf returns what an apply waits for, or nil.
func (m Major) waitOf(a Arguments, kind kinds.Kind) (*wait.Spec, error) {
	block, err := Block(a.WaitFor)
	block.Ready = a.WaitForRollout && m.awaitsRolloutOf(kind)
	if err != nil || !block.Ready && len(a.WaitFor) == 0 {
		return nil, err
	}
	return wait.Compile(block)
}
