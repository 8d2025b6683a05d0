// Package apierror interprets the errors that an API server returns. It tells an error's reason, the fields that the
// error is about, and its message without hidden values. It makes no requests.
//
// A reason follows from the status code, the status reason and the types of the causes. A message can quote the user's
// own text, so its wording is used only to choose among the reasons of one code. All the patterns for messages are in
// wording.go.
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

// Error is an unsuccessful response of the server. Its text may quote the values that were sent.
type Error struct {
	Code    int
	Status  metav1.StatusReason
	Message string
	// Kind and Name say what the refusal is about, where the server tells. Kind is often a plural.
	Kind, Name string
	Causes     []Cause
	RetryAfter time.Duration
	// Foreign says that the response was not a Kubernetes Status, as from a gateway. Page is then the response's whole
	// text, and Message quotes its start.
	Foreign bool
	Page    string
	// Sent is the size of the request's body in bytes.
	Sent int64
}

func (e *Error) Error() string { return e.Message }

// Of returns the server's error inside err, or an empty Error if there is none.
func Of(err error) *Error {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused
	}
	return &Error{}
}

// Code returns the HTTP status code of a server's error, and 0 for any other error.
func Code(err error) int { return Of(err).Code }

// Is reports whether err is a server's error with one of the reasons.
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

// describeHTTPAnswer builds the message for a response that has no Kubernetes Status message.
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
