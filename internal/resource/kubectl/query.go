package kubectl

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Query is the arguments of the data source kubectl_manifest.
type Query struct {
	Ref cluster.Ref
	// Fields has a path for each name of a result.
	Fields  map[string]string
	WaitFor []WaitFor
}

// Found is a query's results.
type Found struct {
	ID, UID, YAML, JSON string
	Results             map[string]string
}

// Read returns the object, once it is as the query waits for.
func (q Query) Read(ctx context.Context, c *session.Cluster) (Found, error) {
	live, err := q.find(ctx, c)
	if err != nil {
		return Found{}, err
	}
	ref := cluster.RefOf(live)
	found := Found{ID: PathOf(ref), UID: payload.Meta(live, "uid"), YAML: write(live), JSON: asJSON(live), Results: map[string]string{}}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(q.Fields)) {
		value := Lookup(live, q.Fields[name])
		if value == nil {
			faults = append(faults, problem.New("The field does not exist", "%s has nothing at %s, which fields asks for as %q. "+
				"Check the path, or add a wait_for block if the value is yet to come.", ref, q.Fields[name], name))
		}
		text, isScalar := payload.Spell(value)
		if !isScalar {
			text = asJSON(value)
		}
		found.Results[name] = text
	}
	return found, errors.Join(faults...)
}

func (q Query) find(ctx context.Context, c *session.Cluster) (map[string]any, error) {
	if len(q.WaitFor) == 0 {
		handle, live, err := object.Get(ctx, c, q.Ref)
		if err == nil && live == nil {
			err = problem.New("The object does not exist", "%s does not exist. Check the name, the namespace and the cluster, "+
				"or add a wait_for block if it is yet to come.", handle.Ref)
		}
		return live, err
	}
	block, blockErr := Block(q.WaitFor)
	awaited, waitErr := wait.Compile(block)
	handle, openErr := object.OpenWhenServed(ctx, c, q.Ref)
	if err := errors.Join(blockErr, waitErr, openErr); err != nil {
		return nil, err
	}
	return awaited.For(ctx, handle, object.Hiding(func(map[string]any) morph.Visibility { return morph.Visibility{} }))
}

func asJSON(tree any) string {
	// A tree without unknowns always marshals.
	text, _ := json.Marshal(tree)
	return string(text)
}
