package apierror

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Cause is one entry of a Status's details.causes: one thing that is wrong with a rejected object.
type Cause metav1.StatusCause

// Path returns the field that the cause is about, or nil if the cause has no field that can be parsed.
func (c Cause) Path() morph.Path {
	return morph.KnownPath(bareKey.compiled().ReplaceAllString(strings.TrimPrefix(c.Field, "."), `["$1"]`))
}

// isFromAdmissionPolicy reports whether an admission policy gave the cause. The causes from built-in validation always
// have a type.
func (c Cause) isFromAdmissionPolicy() bool {
	return c.Type == "" && messageMatches(c.Message, deniedByPolicy)
}

func (c Cause) isAllocated() bool {
	return c.Type == metav1.CauseTypeFieldValueInvalid && messageMatches(c.withoutValue(), allocated)
}

// withoutCompound returns the message without the object or list that it quotes, which may hold anything.
func (c Cause) withoutCompound() string {
	return compoundValue.compiled().ReplaceAllString(firstLine(c.Message), "$1$2")
}

// withoutValue returns the message without the value that it quotes, whatever its type.
func (c Cause) withoutValue() string {
	if message := firstLine(c.Message); !compoundValue.compiled().MatchString(message) {
		return scalarValue.compiled().ReplaceAllString(message, "$1$2")
	}
	return c.withoutCompound()
}

// firstLine returns the text up to its first newline. That drops the diff which follows some of the server's errors.
func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
