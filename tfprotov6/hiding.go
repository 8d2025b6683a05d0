package tfprotov6

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/hiding"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file declares and decodes the arguments that say what is hidden, and passes them to package hiding.

func sensitiveFieldsArgument() *declared {
	return optional("sensitive_fields", stringList, "Paths to hide, such as `spec.users[*].password`. "+
		"A Secret's data, containers' env values and credentials are hidden anyway.")
}

func sensitiveValuesArgument() *declared {
	return sensitive(optional("sensitive_values", stringList, "Values to hide wherever they stand. Whatever contains one, plain or in base64, is hidden."))
}

func visibleFieldsArgument() *declared {
	return optional("visible_fields", stringList, "Paths of env values to show in plans, such as `spec.template.spec.containers[*].env[name=\"LOG_LEVEL\"].value`. "+
		"A value that is taken for a credential shows only if a path names it by itself. A Secret's data, `sensitive_fields` and `sensitive_values` stay hidden.")
}

func visibilityIn(values attributes) (morph.Visibility, error) {
	sensitive, sensitiveErr := sensitivePaths(values)
	visible, visibleErr := parseEach(values, "visible_fields", "Invalid path", morph.ParsePath)
	visibility := morph.Visibility{Sensitive: sensitive, Visible: visible}
	for _, value := range payload.List(values.get("sensitive_values")) {
		if text, isKnown := value.(string); isKnown {
			visibility.Values = append(visibility.Values, text)
		}
	}
	return visibility, errors.Join(sensitiveErr, visibleErr)
}

func sensitivePaths(values attributes) ([]morph.Path, error) {
	return parseEach(values, "sensitive_fields", "Invalid path", func(text string) (morph.Path, error) {
		path, err := morph.ParsePath(text)
		if err == nil && slices.ContainsFunc(object.NamePaths, path.Covers) {
			return nil, fmt.Errorf("%s names the object, and cannot be hidden. List the fields that hold secrets", path)
		}
		return path, err
	})
}

var hidingArguments = []string{"sensitive_fields", "sensitive_values", "visible_fields"}

func addsSensitiveValues(before, after attributes) bool {
	return len(payload.List(after.get("sensitive_values"))) > len(payload.List(before.get("sensitive_values")))
}

// addsUnknownValue reports whether sensitive_values gains an entry while some entry is unknown, which the state may then show anywhere.
// A list that is unknown as a whole counts only where there was none.
func addsUnknownValue(before, after attributes) bool {
	if before == nil || after.known("sensitive_values") {
		return false
	}
	return addsSensitiveValues(before, after) || len(payload.List(before.get("sensitive_values"))) == 0
}

func (s *server) writers() *hiding.Writers {
	return session.Shared[hiding.Writers](&s.session().Slots)
}

// noteWriter tells the run's waits what a resource hides of the object that its manifest names.
func (s *server) noteWriter(spec object.Spec, hasWriteOnly bool) {
	s.writers().Note(cluster.RefOf(spec.Manifest), hiding.Writer{
		Visibility: spec.Visibility().AsIn(spec.Manifest), Manager: cmp.Or(spec.Manager, object.DefaultManager), HasWriteOnly: hasWriteOnly,
	})
}

// warnOfUnmatched checks the sensitive_fields of a resource that has one manifest. Others are further parts or versions of its object.
func (s *server) warnOfUnmatched(ctx context.Context, config attributes, spec object.Spec, others ...map[string]any) {
	unmatched := hiding.Unmatched(spec.Sensitive, append(others, spec.Manifest)...)
	if len(unmatched) == 0 || spec.Manifest == nil || config.get("manifest_wo") == unknown || s.session().Applying() {
		return
	}
	ref := cluster.RefOf(spec.Manifest)
	hiding.WarnOfUnmatched(ctx, ref.String(), unmatched, schemaOf(ctx, s.reachable(config), ref))
}

// schemaOf returns nil if the schema cannot be had. The resource's own checks report why.
func schemaOf(ctx context.Context, c *session.Cluster, ref cluster.Ref) *openapi.Schema {
	if c == nil || ref.APIVersion == "" || ref.Kind == "" || c.Redefines(ref.GroupKind()) {
		return nil
	}
	resource, err := c.Resource(ctx, ref.APIVersion, ref.Kind)
	if err != nil {
		return nil
	}
	schema, _ := c.Schema(ctx, resource)
	return schema
}
