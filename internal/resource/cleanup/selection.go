package cleanup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Selection is one objects block. All that it has must hold of an object.
type Selection struct {
	APIVersion string `json:"api_version"`
	Kind       string `json:"kind"`
	// Namespace is "" for all of them.
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Labels    string `json:"label_selector"`
	Where     string `json:"where"`
	// IsUnknown says that a value is not known until apply, and so is zero here.
	IsUnknown bool `json:"-"`
}

func (s Selection) ref() cluster.Ref {
	return cluster.Ref{APIVersion: s.APIVersion, Kind: s.Kind, Namespace: s.Namespace, Name: s.Name}
}

// String states the selection in words.
func (s Selection) String() string {
	text := "every " + cmp.Or(s.Kind, "object")
	switch {
	case s.Namespace != "":
		text += " in the namespace " + s.Namespace
	case !s.IsUnknown:
		text += " in the cluster"
	}
	for _, part := range [][2]string{{" named ", s.Name}, {" with the labels ", s.Labels}, {" where ", s.Where}} {
		if value := strings.TrimSpace(part[1]); value != "" {
			text += part[0] + value
		}
	}
	if s.IsUnknown {
		text += ", as far as values that are known only after apply select it"
	}
	return text
}

// matchesAnyObject reports whether the selection, its namespace aside, takes an object of which it can know nothing.
// It then says at most which objects to leave out, as the selector "!keep" does.
func (s Selection) matchesAnyObject() bool {
	const unheardOf = "0-unheard-of-0"
	keys := map[string]any{unheardOf: unheardOf}
	stranger := map[string]any{
		"apiVersion": s.APIVersion, "kind": s.Kind,
		"metadata": map[string]any{"name": unheardOf, "namespace": unheardOf, "labels": keys, "annotations": keys},
	}
	// Validate reports an expression that is malformed.
	matches, _ := s.choose([]map[string]any{stranger})
	return len(matches) > 0
}

// Validate refuses a selection that is malformed, or that would match every object of its kind.
func (s Selection) Validate() error {
	var faults []error
	if _, err := labels.Parse(s.Labels); err != nil {
		faults = append(faults, invalid("For %s, label_selector is malformed: %v. Write it like app=web,tier!=cache.", s.Kind, err))
	}
	if _, err := s.filter(); err != nil {
		faults = append(faults, err)
	}
	if !s.IsUnknown {
		faults = append(faults, s.checkScope(!s.ref().GroupKind().ClusterScoped()))
	}
	return errors.Join(faults...)
}

// checkScope refuses a namespace for a cluster-scoped kind too, since it would look like a limit and be none.
func (s Selection) checkScope(isNamespaced bool) error {
	switch {
	case !isNamespaced && s.Namespace != "":
		return invalid("%s is cluster-scoped, so namespace would not narrow the selection. Remove it, and choose by name, label_selector or where.", s.Kind)
	case s.Namespace == "" && s.matchesAnyObject():
		return invalid("An objects block would delete every %s in the cluster, or all but a few. "+
			"Say which to delete with name, label_selector or where, or for a namespaced kind with namespace.", s.Kind)
	}
	return nil
}

func invalid(format string, args ...any) error {
	return problem.New("Invalid selection", format, args...)
}

// filter returns nil if there is no expression.
func (s Selection) filter() (*wait.Filter, error) {
	if strings.TrimSpace(s.Where) == "" {
		return nil, nil
	}
	filter, err := wait.CompileFilter(s.Where)
	if err != nil {
		return nil, invalid("For %s, where is not a usable CEL expression: %v.", s.Kind, err)
	}
	return filter, nil
}

// resolve returns how the cluster serves the kind, in another version if need be. It is false for a kind that the cluster does not have.
func (s Selection) resolve(ctx context.Context, c *session.Cluster) (_ cluster.Resource, isServed bool, err error) {
	resource, err := c.Resource(ctx, s.APIVersion, s.Kind)
	if errors.Is(err, cluster.ErrNoKind) {
		resource, err = c.AnyVersion(ctx, s.ref().GroupKind())
	}
	switch {
	case errors.Is(err, cluster.ErrNoKind):
		return resource, false, nil
	case err != nil:
		return resource, false, object.Explain(err, s.ref(), "listed")
	}
	return resource, true, s.checkScope(resource.Namespaced)
}

// find returns the objects that match now.
func (s Selection) find(ctx context.Context, c *session.Cluster, resource cluster.Resource) ([]map[string]any, error) {
	candidates, err := s.read(ctx, c, resource)
	if err != nil {
		return nil, object.Explain(err, s.ref(), "listed")
	}
	return s.choose(candidates)
}

// choose returns the candidates that have the name and the labels, and of which the expression is true.
func (s Selection) choose(candidates []map[string]any) ([]map[string]any, error) {
	selector, selectorErr := labels.Parse(s.Labels)
	filter, filterErr := s.filter()
	if err := errors.Join(selectorErr, filterErr); err != nil {
		return nil, err
	}
	var matches []map[string]any
	for _, live := range candidates {
		// An aggregated API may ignore the selectors of a list, so they are checked here too.
		isChosen := selector.Matches(labelsOf(live)) && (s.Name == "" || cluster.RefOf(live).Name == s.Name)
		if isChosen && filter != nil {
			isChosen, filterErr = filter.Chooses(live)
		}
		if filterErr != nil {
			return nil, invalid("where cannot be evaluated for %s: %v. Nothing was deleted.", cluster.RefOf(live), filterErr)
		}
		if isChosen {
			matches = append(matches, live)
		}
	}
	return matches, nil
}

// read needs no list for an object whose whole name is given.
func (s Selection) read(ctx context.Context, c *session.Cluster, resource cluster.Resource) ([]map[string]any, error) {
	if s.Name == "" || resource.Namespaced && s.Namespace == "" {
		wanted := cluster.Selection{Namespace: s.Namespace, Labels: s.Labels}
		if s.Name != "" {
			wanted.Fields = fields.OneTermEqualSelector("metadata.name", s.Name).String()
		}
		return c.List(ctx, resource, wanted)
	}
	live, err := c.Handle(resource, s.ref()).Get(ctx)
	if live == nil {
		return nil, err
	}
	return []map[string]any{live}, nil
}

func labelsOf(live map[string]any) labels.Set {
	set := labels.Set{}
	for key, value := range payload.Object(live, "metadata", "labels") {
		set[key] = fmt.Sprint(value)
	}
	return set
}
