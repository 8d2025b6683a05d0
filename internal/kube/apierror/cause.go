package apierror

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// Cause is one fault of a refused object.
type Cause metav1.StatusCause

// Path returns the field that is blamed, or nil if the cause names none that can be read.
func (c Cause) Path() morph.Path {
	return morph.KnownPath(bareKey.compiled().ReplaceAllString(strings.TrimPrefix(c.Field, "."), `["$1"]`))
}

// isFromAdmissionPolicy reports whether an admission policy gave the cause. Validation gives each of its own a type.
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

// firstLine drops the diff that follows some refusals.
func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
