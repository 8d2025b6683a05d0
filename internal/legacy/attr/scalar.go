package attr

import (
	"encoding/json"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Scalar is a sort of single value.
type Scalar struct {
	sdk  schema.ValueType
	zero any
	// send converts an argument's value, where the object spells it differently.
	send func(text string) any
	// same reports whether the server takes two spellings for one value.
	same  func(a, b string) bool
	check Check
}

// The scalars.
var (
	String = &Scalar{sdk: schema.TypeString, zero: ""}
	Int    = &Scalar{sdk: schema.TypeInt, zero: json.Number("0")}
	Bool   = &Scalar{sdk: schema.TypeBool, zero: false}
	// IntOrString is text in the configuration, and a number in the object if it is all digits.
	IntOrString = &Scalar{sdk: schema.TypeString, zero: "", send: numberIfDigits}
	// Quantity is an amount such as "500m", which the server respells.
	Quantity = &Scalar{sdk: schema.TypeString, zero: "", same: sameQuantity, check: isQuantity}
	// Base64 is bytes, which the object holds in the same encoding.
	Base64 = &Scalar{sdk: schema.TypeString, zero: "", check: isBase64}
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
	if value == nil {
		value = s.zero
	}
	number, ok := value.(json.Number)
	if !ok {
		return value
	}
	if whole, err := number.Int64(); err == nil && s.sdk == schema.TypeInt {
		return int(whole)
	}
	return number.String()
}

func numberIfDigits(text string) any {
	if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		return json.Number(strconv.FormatInt(number, 10))
	}
	return text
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
