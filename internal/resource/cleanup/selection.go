package cleanup

import (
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
	if s.IsUnknown {
		return strings.TrimSpace(s.Kind + " objects, by values that are known only after apply")
	}
	text := "every " + s.Kind
	if s.Namespace != "" {
		text += " in the namespace " + s.Namespace
	} else {
		text += " in the cluster"
	}
	for _, part := range [][2]string{{" named ", s.Name}, {" with the labels ", s.Labels}, {" where ", s.Where}} {
		if value := strings.TrimSpace(part[1]); value != "" {
			text += part[0] + value
		}
	}
	return text
}

// isNarrowed reports whether anything but the namespace narrows the kind's objects.
func (s Selection) isNarrowed() bool {
	return s.Name != "" || strings.TrimSpace(s.Labels) != "" || strings.TrimSpace(s.Where) != ""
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
	case !s.isNarrowed() && s.Namespace == "":
		return invalid("An objects block would delete every %s in the cluster. Narrow it with name, label_selector or where, or for a namespaced kind with namespace.", s.Kind)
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
	candidates, readErr := s.read(ctx, c, resource)
	selector, selectorErr := labels.Parse(s.Labels)
	filter, filterErr := s.filter()
	if err := errors.Join(object.Explain(readErr, s.ref(), "listed"), selectorErr, filterErr); err != nil {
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
