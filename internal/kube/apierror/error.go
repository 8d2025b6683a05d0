// Package apierror reads the errors that an API server answers with. It is pure: an error goes
// in, and its reason, the fields that it blames and its words without hidden values come out.
//
// A reason follows from the status code, the status reason and the types of the causes. A message
// can quote the user's own words, so its wording only narrows those down; wording.go has all of it.
package apierror

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Error is an answer of the server that is no success. Its text may quote the values that were sent.
type Error struct {
	Code    int
	Status  metav1.StatusReason
	Message string
	// Kind and Name say what the refusal is about, where the server tells. Kind is often a plural.
	Kind, Name string
	Causes     []Cause
	RetryAfter time.Duration
	// Foreign says that the answer was no Kubernetes Status. Page is then all of its text, of which Message quotes the start.
	Foreign bool
	Page    string
	// Sent is the size of the request's body in bytes.
	Sent int64
}

func (e *Error) Error() string { return e.Message }

// Of returns the refusal in err, or an empty one.
func Of(err error) *Error {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused
	}
	return &Error{}
}

// Code returns the HTTP status of a refusal, and 0 for anything else.
func Code(err error) int { return Of(err).Code }

// Is reports whether err is a refusal for one of those reasons.
func Is(err error, reasons ...Reason) bool { return slices.Contains(reasons, Of(err).Reason()) }

// FromResponse reads a response whose body has been read.
func FromResponse(response *http.Response, body []byte) *Error {
	var status metav1.Status
	isStatus := json.Unmarshal(body, &status) == nil && status.Kind == "Status"
	refused := FromStatus(status)
	if !isStatus {
		refused = &Error{Foreign: true, Page: pageText(response, body)}
	}
	refused.Code = response.StatusCode
	refused.Message = cmp.Or(refused.Message, describeHTTPAnswer(refused.Code, refused.Page))
	if response.Request != nil {
		refused.Sent = response.Request.ContentLength
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		refused.RetryAfter = time.Duration(seconds) * time.Second
	}
	return refused
}

// describeHTTPAnswer words an answer that has no message of Kubernetes' own.
func describeHTTPAnswer(code int, page string) string {
	status := strings.TrimSpace(fmt.Sprint(code, " ", http.StatusText(code)))
	if quote := excerptLine(strings.TrimPrefix(strings.TrimSpace(page), status)); quote != "" {
		return fmt.Sprintf("the server answered %s: %s", status, quote)
	}
	return "the server answered " + status
}

// FromStatus reads a Status object.
func FromStatus(status metav1.Status) *Error {
	refused := &Error{Code: int(status.Code), Status: status.Reason, Message: status.Message}
	if details := status.Details; details != nil {
		refused.Kind, refused.Name = details.Kind, details.Name
		for _, cause := range details.Causes {
			refused.Causes = append(refused.Causes, Cause(cause))
		}
	}
	return refused
}
