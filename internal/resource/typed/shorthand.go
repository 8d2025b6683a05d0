package typed

import (
	"math"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
)

// This file has the short forms that the declarations share.

var (
	notNegative = attr.Between(0, math.MaxInt64)
	positive    = attr.Between(1, math.MaxInt64)
)

func text(name, doc string) attr.Field    { return attr.Value(name, attr.String, doc) }
func number(name, doc string) attr.Field  { return attr.Value(name, attr.Int, doc) }
func boolean(name, doc string) attr.Field { return attr.Value(name, attr.Bool, doc) }

// choice declares text that must be one of the values, and names them in its description.
func choice(name, doc string, values ...string) attr.Field {
	return text(name, doc+": "+strings.Join(values[:len(values)-1], ", ")+" or "+values[len(values)-1]+".").Check(attr.OneOf(values...))
}
