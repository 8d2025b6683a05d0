package apierror

import (
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

// Reason is why the server rejected a request.
type Reason int

// The reasons.
const (
	// None is for an error that is not the server's, and for no error.
	None Reason = iota
	// Other is a refusal that no other reason fits.
	Other
	// Invalid means that the object fails validation, as it is or as a change of the old one.
	Invalid
	// Malformed means that the request cannot be decoded.
	Malformed
	// Mistyped means that server-side apply found a field that the schema lacks or types otherwise.
	Mistyped
	// Denied means that an admission webhook or policy rejected the request.
	Denied
	// Conflict means that other managers own fields that were applied.
	Conflict
	// Stale means that the object has changed since it was read.
	Stale
	// AlreadyExists answers a create that passed validation and admission.
	AlreadyExists
	// NotFound is any 404 that is not Missing.
	NotFound
	// Missing means that the object needs another which does not exist; see [Error.Needs].
	Missing
	// Allocated means that another Service has a port or an address.
	Allocated
	// OverQuota means that a ResourceQuota is used up.
	OverQuota
	// Forbidden means that the user lacks an RBAC permission.
	Forbidden
	// RetiredVersion means that managedFields name a version that the CRD no longer has.
	RetiredVersion
	// WebhookDown means that an admission or conversion webhook did not answer.
	WebhookDown
	// NoDryRun means that an admission webhook with side effects takes no dry run. It says nothing of the object.
	NoDryRun
	// Unavailable means that the server failed, or is overloaded.
	Unavailable
	// TooLarge means that the object is over a size limit of the server, of etcd or of a gateway.
	TooLarge
	// Expired means that the server no longer has the version that a list's next page belongs to.
	Expired
	// Intercepted means that a gateway turned the request down, or pointed elsewhere.
	Intercepted
)

// Reason classifies the refusal.
func (e *Error) Reason() Reason {
	switch {
	case e.Code == 0:
		return None
	case e.Foreign:
		return e.foreignReason()
	// Check for admission first, because a webhook may respond with any code, reason and causes.
	case messageMatches(e.Message, deniedByWebhook), slices.ContainsFunc(e.Causes, Cause.isFromAdmissionPolicy):
		return Denied
	case e.Code == http.StatusRequestEntityTooLarge:
		return TooLarge
	case e.Code == http.StatusGone:
		return Expired
	case e.Code == http.StatusUnprocessableEntity:
		return e.invalidReason()
	case e.Code == http.StatusBadRequest && messageMatches(e.Message, noDryRun):
		return NoDryRun
	case e.Code == http.StatusBadRequest && !messageMatches(e.Message, retiredVersion):
		return Malformed
	case e.Code == http.StatusConflict:
		return e.conflictReason()
	case e.Code == http.StatusNotFound && e.Kind == "namespaces":
		return Missing
	case e.Code == http.StatusNotFound:
		return NotFound
	case e.Code == http.StatusForbidden:
		return e.reasonFromMessage(forbiddenWordings, Other)
	case e.Code >= http.StatusInternalServerError, e.Code == http.StatusTooManyRequests, e.Code == http.StatusBadRequest:
		return e.reasonFromMessage(internalWordings, Unavailable)
	}
	return Other
}

// foreignReason classifies a response that is not a Status by its code alone, because the text may be a gateway's. The
// API server itself also responds in plain text to an unknown path and when it is overloaded.
func (e *Error) foreignReason() Reason {
	switch e.Code {
	case http.StatusNotFound:
		return NotFound
	case http.StatusRequestEntityTooLarge:
		return TooLarge
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return Unavailable
	case http.StatusNotImplemented, http.StatusNetworkAuthenticationRequired:
		return Intercepted
	}
	if e.Code >= http.StatusInternalServerError {
		return Unavailable
	}
	return Intercepted
}

func (e *Error) invalidReason() Reason {
	if slices.ContainsFunc(e.Causes, Cause.isAllocated) {
		return Allocated
	}
	return Invalid
}

func (e *Error) conflictReason() Reason {
	switch {
	case e.Status == metav1.StatusReasonAlreadyExists:
		return AlreadyExists
	case len(e.Conflicts()) > 0:
		return Conflict
	}
	return Stale
}

func (e *Error) reasonFromMessage(wordings []wording, otherwise Reason) Reason {
	for _, w := range wordings {
		if messageMatches(e.Message, w.pattern) {
			return w.reason
		}
	}
	return otherwise
}

// Needs returns the object whose absence caused a Missing error. The kind is empty for a ResourceQuota whose usage is
// not computed yet.
func (e *Error) Needs() (kind kinds.Kind, name string) {
	if e.Code == http.StatusNotFound {
		return kinds.Namespace, e.Name
	}
	if match := noAccount.FindStringSubmatch(e.Message); match != nil {
		return kinds.Kind{Name: "ServiceAccount"}, match[1]
	}
	if match := noPriorityClass.FindStringSubmatch(e.Message); match != nil {
		return kinds.Kind{Group: "scheduling.k8s.io", Name: "PriorityClass"}, match[1]
	}
	return kinds.Kind{}, ""
}

// FieldConflict is a field, in structured-merge-diff's notation, that another manager has set to another value.
type FieldConflict struct{ Manager, Field string }

// Conflicts returns the fields of a Conflict.
func (e *Error) Conflicts() []FieldConflict {
	var all []FieldConflict
	for _, cause := range e.Causes {
		if match := conflictWith.FindStringSubmatch(cause.Message); cause.Type == metav1.CauseTypeFieldManagerConflict && match != nil {
			all = append(all, FieldConflict{match[1], cause.Field})
		}
	}
	return all
}

// Retyped returns the stored fields, in structured-merge-diff's notation, whose type the CRD has changed since.
// For a field inside a list it returns the list.
func (e *Error) Retyped() []string {
	if e.Reason() != Mistyped || !messageMatches(e.Message, ofLiveObject) {
		return nil
	}
	var fields []string
	for _, match := range mistypedField.FindAllStringSubmatch(e.Message, -1) {
		fields = append(fields, match[1])
	}
	return fields
}
