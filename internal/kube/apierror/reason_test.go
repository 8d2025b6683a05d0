package apierror

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

func invalid(causes ...Cause) *Error { return &Error{Code: 422, Causes: causes} }

func value(field, message string) Cause {
	return Cause{Type: metav1.CauseTypeFieldValueInvalid, Field: field, Message: "Invalid value: " + message}
}

func TestTheReasonFollowsFromStructureAndNotFromQuotedWords(t *testing.T) {
	conflict := Cause{Type: metav1.CauseTypeFieldManagerConflict, Field: ".spec.replicas", Message: `conflict with "hpa" using apps/v1`}
	for name, c := range map[string]struct {
		refused *Error
		want    Reason
	}{
		"no refusal":                    {&Error{}, None},
		"validation":                    {invalid(value("a", `"b": too short`)), Invalid},
		"a value that quotes a webhook": {&Error{Code: 422, Message: `a: Invalid value: "admission webhook \"x\" denied the request"`}, Invalid},
		"a value that quotes a policy":  {invalid(value("a", `"ValidatingAdmissionPolicy 'x'": no`)), Invalid},
		"a value that quotes a port":    {invalid(value("a", `"provided port is already allocated": no`)), Invalid},
		"a port":                        {invalid(value("spec.ports[0].nodePort", "30000: provided port is already allocated")), Allocated},
		"a policy":                      {invalid(Cause{Message: "ValidatingAdmissionPolicy 'p' with binding 'b' denied request: immutable"}), Denied},
		"a webhook's own 422":           {&Error{Code: 422, Message: `admission webhook "w" denied the request: no`, Causes: []Cause{value("a", "1: immutable")}}, Denied},
		"a webhook's own 500":           {&Error{Code: 500, Message: `admission webhook "w" denied the request: failed to create typed`}, Denied},
		"a webhook that is down":        {&Error{Code: 500, Message: `Internal error occurred: failed calling webhook "w"`}, WebhookDown},
		"a wrong type":                  {&Error{Code: 500, Message: "failed to create typed patch object (a/b): .spec.a: expected list"}, Mistyped},
		"a retired version":             {&Error{Code: 500, Message: "request to convert CR to an invalid group/version: a.test/v1"}, RetiredVersion},
		"etcd":                          {&Error{Code: 500, Message: "etcdserver: leader changed"}, Unavailable},
		"etcd's limit":                  {&Error{Code: 500, Message: "etcdserver: request is too large"}, TooLarge},
		"its client's limit":            {&Error{Code: 500, Message: "rpc error: desc = trying to send message larger than max (3 vs. 2)"}, TooLarge},
		"the server's limit":            {&Error{Code: 413}, TooLarge},
		"an old page":                   {&Error{Code: 410}, Expired},
		"overload":                      {&Error{Code: 429}, Unavailable},
		"a body that does not decode":   {&Error{Code: 400, Message: "illegal base64 data"}, Malformed},
		"another manager":               {&Error{Code: 409, Causes: []Cause{conflict}}, Conflict},
		"a newer version":               {&Error{Code: 409, Status: metav1.StatusReasonConflict}, Stale},
		"a taken name":                  {&Error{Code: 409, Status: metav1.StatusReasonAlreadyExists}, AlreadyExists},
		"no object":                     {&Error{Code: 404, Kind: "pods"}, NotFound},
		"no namespace":                  {&Error{Code: 404, Kind: "namespaces"}, Missing},
		"a quota":                       {&Error{Code: 403, Message: `pods "a" is forbidden: exceeded quota: q`}, OverQuota},
		"a name that quotes a quota":    {&Error{Code: 403, Message: `roles "is forbidden: exceeded quota" is forbidden: User "u" cannot get`}, Forbidden},
		"pod security":                  {&Error{Code: 403, Message: `pods "a" is forbidden: violates PodSecurity`}, Other},
	} {
		assert.Equal(t, c.want, Of(fmt.Errorf("wrapped: %w", c.refused)).Reason(), name)
	}
	assert.True(t, Is(errors.New("plain"), None))
}

func TestAMissingObjectIsNamed(t *testing.T) {
	for want, refused := range map[string]*Error{
		"Namespace shop":       {Code: 404, Kind: "namespaces", Name: "shop"},
		"ServiceAccount robot": {Code: 403, Message: `pods "a" is forbidden: error looking up service account shop/robot: not found`},
		"PriorityClass urgent": {Code: 403, Message: `pods "a" is forbidden: no PriorityClass with name urgent was found`},
		" ":                    {Code: 403, Message: `pods "a" is forbidden: status unknown for quota: q`},
	} {
		kind, name := refused.Needs()
		assert.Equal(t, Missing, refused.Reason(), want)
		assert.Equal(t, want, kind.Name+" "+name)
	}
}

func TestOnlyTheServersOwnWordsSayThatAFieldCannotChange(t *testing.T) {
	forbidden := func(message string) Cause {
		return Cause{Type: metav1.CauseTypeForbidden, Message: "Forbidden: " + message}
	}
	for cause, want := range map[Cause]bool{
		value("spec.selector", `{"a":"b"}: field is immutable`):                          true,
		value("spec.clusterIPs[0]", `["1"]: may not change once set`):                    true,
		value("roleRef", `rbac.RoleRef{Name:"a"}: cannot change roleRef`):                true,
		forbidden("updates to statefulset spec for fields other than 'a' are forbidden"): true,
		forbidden("pod updates may not add or remove containers"):                        true,
		forbidden("existing toleration can not be modified"):                             true,
		forbidden("field can not be less than status.capacity"):                          false,
		value("a", `"field is immutable": must be a DNS label`):                          false,
		value("a", `"b": must match the volume "immutable"`):                             false,
		{Type: metav1.CauseTypeFieldValueNotFound, Message: `Not found: "immutable-a"`}:  false,
		{Type: metav1.CauseTypeFieldValueRequired, Message: "Required value: immutable"}: false,
	} {
		assert.Equal(t, want, invalid(cause).Immutable(kinds.Job, nil) != nil, cause.Message)
	}
}

func TestACustomKindIsImmutableOnlyByRulesThatDemandTheOldValue(t *testing.T) {
	schema := &openapi.Schema{Type: openapi.Object, Fields: map[string]*openapi.Schema{
		"zone": {Rules: []openapi.Rule{{Expression: "self == oldSelf"}}},
		"size": {Rules: []openapi.Rule{{Expression: "self >= oldSelf", Message: "is immutable"}}},
	}}
	widget, zone, size := kinds.Kind{Group: "example.test", Name: "Widget"}, value("zone", `"string": failed rule: self == oldSelf`), value("size", "1: is immutable")
	assert.Equal(t, &zone, invalid(zone).Immutable(widget, schema))
	assert.Nil(t, invalid(size).Immutable(widget, schema))
	assert.Nil(t, invalid(zone, size).Immutable(widget, schema))
	for rule, frozen := range map[string]bool{
		" oldSelf==self ": true, "self.zone == oldSelf.zone": true, "self == self": false, "self.a == oldSelf.b": false, "self == oldSelf || oldSelf == ''": false,
	} {
		assert.Equal(t, frozen, Freezes(openapi.Rule{Expression: rule}), rule)
	}
}

func TestOnlyTheLiveObjectsFieldsCountAsRetyped(t *testing.T) {
	const fault = " object (a/b): errors:\n  .spec.size: expected string\n  .spec.ports[0].name: expected numeric"
	assert.Equal(t, []string{".spec.size", ".spec.ports"}, (&Error{Code: 500, Message: "failed to create typed live" + fault}).Retyped())
	assert.Empty(t, (&Error{Code: 500, Message: "failed to create typed patch" + fault}).Retyped())
}

func TestAnAnswerThatIsNoStatusIsForeign(t *testing.T) {
	response := &http.Response{StatusCode: 503, Status: "503 Service Unavailable", Header: http.Header{"Retry-After": {"2"}}}
	refused := FromResponse(response, []byte("<html>"))
	assert.True(t, refused.Foreign)
	assert.Equal(t, 2*time.Second, refused.RetryAfter)
	refused = FromResponse(response, []byte(`{"kind": "Status", "message": "busy", "details": {"kind": "pods", "name": "a"}}`))
	assert.Equal(t, &Error{Code: 503, Message: "busy", Kind: "pods", Name: "a", RetryAfter: 2 * time.Second}, refused)
}

func TestCausesHideTheValuesOfEveryVersionThatWasSeen(t *testing.T) {
	secret := func(word string) map[string]any {
		return map[string]any{"apiVersion": "v1", "kind": "Secret", "data": map[string]any{"a.b": word}}
	}
	redactor := NewRedactor(morph.NewMask(secret(""), nil), map[string]any{"type": "unstored-word"}, nil)
	redactor.Note(secret("earlier-word"), nil)
	assert.Equal(t, []string{`data["a.b"]: Invalid value: bad`, "immutable: Invalid value: true: not (hidden) or (hidden)"}, redactor.Causes(nil,
		value("data[a.b]", `"never seen": bad`), value("data[a.b]", `"again": bad`),
		value("immutable", "true: not earlier-word or unstored-word"), value("<nil>", "null: some validation rules were not checked")))
}
