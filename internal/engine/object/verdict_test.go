package object

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

// coming is a run that applies everything, or nothing.
type coming bool

func (c coming) Expects(kinds.Kind, string) bool { return bool(c) }

func (c coming) Redefines(kind kinds.Kind) bool { return bool(c) && !kind.BuiltIn() }

func invalid(message string) error {
	return &apierror.Error{Code: 422, Causes: []apierror.Cause{{Type: metav1.CauseTypeFieldValueInvalid, Field: "spec.a", Message: "Invalid value: 1: " + message}}}
}

var (
	errFrozen      = invalid("field is immutable")
	errTooSmall    = invalid("is too small")
	errDenied      = &apierror.Error{Code: 403, Message: `admission webhook "w" denied the request: no`}
	errNoNamespace = &apierror.Error{Code: 404, Kind: "namespaces", Name: "shop"}
	errWebhookDown = &apierror.Error{Code: 500, Message: "failed calling webhook"}
	errStale       = &apierror.Error{Code: 409}
	errNoKind      = problem.New("No kind", "There is none.").Because(cluster.ErrNoKind)
)

// outcome says what a plan makes of a verdict.
func outcome(t *testing.T, verdict error) string {
	ctx, warnings := problem.Collect(t.Context())
	if err := Report(ctx, verdict); err != nil {
		return "error: " + err.Error()
	}
	for _, warning := range warnings.List() {
		return "warning: " + warning.Detail
	}
	return "nothing"
}

func TestOnlyWhatIsSureToFailStopsAPlan(t *testing.T) {
	for _, c := range []struct {
		kind string
		err  error
		run  coming
		want string
	}{
		{deployment, nil, false, "nothing"},
		{deployment, errStale, false, "nothing"},
		{deployment, errTooSmall, true, `(?s)error: Deployment shop/it cannot be created:.*spec.a: Invalid value: 1: is too small`},
		{widget, errTooSmall, false, "(?s)warning: .*The apply fails unless"},
		{widget, errTooSmall, true, "nothing"},
		{deployment, errNoKind, false, "error: .*kubectl api-resources"},
		{widget, errNoKind, false, "warning: .*install the CRD"},
		{deployment, errNoNamespace, false, `warning: .*the namespace "shop" does not exist`},
		{deployment, errNoNamespace, true, "nothing"},
		{deployment, errDenied, false, "warning: .*denied the request: no"},
		{deployment, errWebhookDown, false, "warning: .*webhook's pods"},
		{widget, fmt.Errorf("down: %w", cluster.ErrNoAccess), true, "error: .*cannot be checked"},
		{deployment, ownership.Conflicts{{Path: paths(`a["b.c"]`)[0], Manager: "m"}}, false, `(?s)warning: .*  a\["b.c"\]: conflict with "m".*computed_fields`},
	} {
		assert.Regexp(t, "^"+c.want, outcome(t, judge(c.run, subjectOf(c.kind), c.err, "created")), "%s: %v", c.kind, c.err)
	}
}

func TestAnObjectNeedsANewOneOnlyForAnImmutableFieldAndAnAcceptedSuccessor(t *testing.T) {
	for name, c := range map[string]struct {
		kind           string
		refused, asNew error
		needsNew       bool
		want           string
	}{
		"immutable":                {deployment, errFrozen, nil, true, "warning: .*Undo the change, or pass -replace"},
		"a PVC":                    {claim, errFrozen, nil, true, "warning: .*never replaced unasked.*-replace"},
		"an invalid successor":     {deployment, errFrozen, errTooSmall, false, "error: .*cannot be recreated.*too small"},
		"a denied successor":       {deployment, errFrozen, errDenied, false, "warning: .*cannot be recreated.*denied"},
		"invalid only in place":    {claim, errTooSmall, nil, false, "warning: .*A new object could have these values.*-replace"},
		"invalid either way":       {deployment, errTooSmall, errTooSmall, false, "error: .*cannot be updated"},
		"a custom kind's own word": {widget, errFrozen, nil, false, "warning: .*-replace"},
	} {
		trial := judgeInvalidUpdate(coming(false), subjectOf(c.kind), c.refused, c.asNew)
		assert.Equal(t, c.needsNew, trial.Outcome == NeedsNewObject, name)
		assert.Regexp(t, "(?s)^"+c.want, outcome(t, trial.Verdict), name)
	}
}

func TestTheSchemaStopsAPlanUnlessTheCRDMayYetChange(t *testing.T) {
	closed := &openapi.Schema{Type: openapi.Object, Fields: map[string]*openapi.Schema{"apiVersion": nil, "kind": nil, "metadata": nil, "size": {Type: openapi.Integer}}}
	for _, c := range []struct {
		kind, manifest string
		redefined      bool
		want           string
	}{
		{widget, `{"size": "1"}`, false, "nothing"},
		{widget, `{"sise": 1}`, false, `warning: .*sise is not a field.*"size"`},
		{widget, `{"size": []}`, false, "error: .*size must be a whole number"},
		{widget, `{"size": []}`, true, "nothing"},
		{deployment, `{"sise": 1}`, false, "error"},
	} {
		in := newIntent(Spec{Manifest: manifestOf(t, c.kind, c.manifest)}, nil)
		assert.Regexp(t, "^"+c.want, outcome(t, in.withSchema(in.ref, closed).judgeFindings(c.redefined)), c.manifest)
	}
	own := &openapi.Schema{Type: openapi.Object, Fields: map[string]*openapi.Schema{"size": nil}}
	assert.Equal(t, []string{"mode"}, undeclared(manifestOf(t, widget, `{"size": 1, "mode": "a"}`), own))
}

func TestAnApplyWaitsOnlyForWhatTheRestOfItMayMend(t *testing.T) {
	for _, c := range []struct {
		kind      string
		err       error
		redefined bool
		want      time.Duration
	}{
		{deployment, errNoNamespace, false, cluster.Patience}, {deployment, errStale, false, cluster.Patience}, {deployment, errNotYet, false, cluster.Patience},
		{widget, errNoKind, false, cluster.Patience}, {deployment, errNoKind, false, 0},
		{widget, errTooSmall, true, cluster.Patience}, {widget, errTooSmall, false, 0}, {widget, errors.Join(ErrImmutable, errFrozen), true, 0},
		{deployment, errWebhookDown, false, time.Hour}, {widget, errDenied, true, 0},
	} {
		in := newIntent(Spec{Manifest: manifestOf(t, c.kind, `{}`), WebhookPatience: time.Hour}, nil)
		assert.Equal(t, c.want, in.patienceFor(c.err, c.redefined), "%s: %v", c.kind, c.err)
	}
}
