package attr

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Scalar is a sort of single value.
type Scalar struct {
	sdk  schema.ValueType
	zero any
	// send and show convert to and from the object, where that spells a value differently.
	send func(text string) any
	show func(text string) string
	// alike reports whether the server takes two spellings for one value, where send does not tell.
	alike func(a, b string) bool
	check Check
}

// The scalars.
var (
	String = &Scalar{sdk: schema.TypeString, zero: ""}
	Int    = &Scalar{sdk: schema.TypeInt, zero: json.Number("0")}
	Bool   = &Scalar{sdk: schema.TypeBool, zero: false}
	// IntOrString is text in the configuration, and a number in the object if it is all digits.
	IntOrString = &Scalar{sdk: schema.TypeString, zero: "", send: numberIn(10)}
	// IntText is a number that the configuration holds as text, so that 0 differs from none.
	IntText = &Scalar{sdk: schema.TypeString, zero: "", send: numberIn(10), check: Between(math.MinInt64, math.MaxInt64)}
	// Mode is a file's permission bits, in octal text.
	Mode = &Scalar{sdk: schema.TypeString, zero: "", send: numberIn(8), show: formatOctal, check: isMode}
	// Quantity is an amount such as "500m", which the server respells.
	Quantity = &Scalar{sdk: schema.TypeString, zero: "", alike: sameQuantity, check: isQuantity}
	// Divisor is a Quantity for which the server writes 0 where it means 1.
	Divisor = &Scalar{sdk: schema.TypeString, zero: "", show: oneForZero, check: isQuantity,
		alike: func(a, b string) bool { return sameQuantity(oneForZero(a), oneForZero(b)) }}
	// Base64 is bytes, which the object holds in the same encoding but on one line.
	Base64 = &Scalar{sdk: schema.TypeString, zero: "", send: func(text string) any { return Unwrapped(text) }, check: isBase64}
	// Bytes is text, such as PEM, that the object holds in base64.
	Bytes = &Scalar{sdk: schema.TypeString, zero: "", send: func(text string) any { return Encoded(text) }, show: Decoded}
)

func (s *Scalar) toObject(value any) any {
	if value == nil {
		return s.zero
	}
	if text, ok := value.(string); ok && s.send != nil {
		return s.send(text)
	}
	return value
}

func (s *Scalar) fromObject(value any) any {
	switch {
	case value == nil:
		return s.zero
	case s.sdk != schema.TypeString:
		return value
	case s.show != nil:
		return s.show(payload.Text(value))
	}
	return payload.Text(value)
}

// isSameValue reports whether two known arguments stand for one value.
func (s *Scalar) isSameValue(a, b any) bool {
	if a == unknown || b == unknown {
		return false
	}
	if s.toObject(a) == s.toObject(b) {
		return true
	}
	return s.alike != nil && s.alike(payload.Text(a), payload.Text(b))
}

// toTreeValue returns a Go constant as a tree holds it.
func toTreeValue(value any) any {
	if number, ok := value.(int); ok {
		return json.Number(strconv.Itoa(number))
	}
	return value
}

func numberIn(base int) func(string) any {
	return func(text string) any {
		if number, err := strconv.ParseInt(text, base, 64); err == nil {
			return json.Number(strconv.FormatInt(number, 10))
		}
		return text
	}
}

func formatOctal(decimal string) string {
	// The server has validated the number.
	number, _ := strconv.ParseInt(decimal, 10, 64)
	return "0" + strconv.FormatInt(number, 8)
}

func oneForZero(quantity string) string {
	if quantity == "0" {
		return "1"
	}
	return quantity
}

// Unwrapped returns base64 without the line breaks that the base64 command writes.
func Unwrapped(text string) string { return strings.NewReplacer("\r", "", "\n", "").Replace(text) }

// Encoded returns text in base64.
func Encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// Decoded returns the server's base64 as text. Terraform's strings cannot hold other bytes.
func Decoded(encoded string) string {
	// The server has validated the encoding.
	raw, _ := base64.StdEncoding.DecodeString(encoded)
	return strings.ToValidUTF8(string(raw), "\uFFFD")
}

func sameQuantity(a, b string) bool {
	order, ok := CompareQuantities(a, b)
	return ok && order == 0
}

// CompareQuantities orders two quantities as cmp.Compare does, if both are valid.
func CompareQuantities(a, b string) (order int, ok bool) {
	first, firstErr := resource.ParseQuantity(a)
	second, secondErr := resource.ParseQuantity(b)
	return first.Cmp(second), firstErr == nil && secondErr == nil
}
