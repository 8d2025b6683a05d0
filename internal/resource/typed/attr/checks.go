package attr

import (
	"encoding/base64"
	"fmt"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Check returns what is wrong with a value, or "" if it is valid. The complaint follows "which" in a message, and must
// not quote the value.
type Check func(value string) (complaint string)

func (c Check) complaintAbout(value string) string {
	if c == nil {
		return ""
	}
	return c(value)
}

func complainUnless(ok bool, complaint string) string {
	if ok {
		return ""
	}
	return complaint
}

// OneOf accepts just these values.
func OneOf(values ...string) Check {
	return func(value string) string {
		return complainUnless(slices.Contains(values, value), `must be "`+strings.Join(values, `" or "`)+`"`)
	}
}

// Between accepts whole numbers within the bounds.
func Between(least, most int64) Check {
	return func(value string) string {
		number, err := strconv.ParseInt(value, 10, 64)
		return complainUnless(err == nil && least <= number && number <= most, fmt.Sprintf("must be a whole number from %d to %d", least, most))
	}
}

// Or returns a check that accepts the exception too.
func (c Check) Or(exception string) Check {
	return func(value string) string { return complainUnless(value == exception, c(value)) }
}

// Prefix accepts what the check would accept with a generated suffix.
func (c Check) Prefix() Check {
	return func(value string) string { return c(value[:min(len(value), 58)] + "x") }
}

// Subdomain is the rule for most names.
func Subdomain(value string) string {
	return complainUnless(len(validation.IsDNS1123Subdomain(value)) == 0,
		`must be at most 253 lower-case letters, digits, "-" and ".", with a letter or digit at each end`)
}

// DNSLabel is the rule for the names of namespaces and Services.
func DNSLabel(value string) string {
	return complainUnless(len(validation.IsDNS1123Label(value)) == 0,
		`must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end`)
}

// PathSegment is the rule for the names of roles and their bindings.
func PathSegment(value string) string {
	return complainUnless(value != "." && value != ".." && !strings.ContainsAny(value, "/%"), `must not be "." or "..", or contain "/" or "%"`)
}

// LabelKey is the rule for the keys of labels.
func LabelKey(key string) string {
	return complainUnless(len(validation.IsQualifiedName(key)) == 0, `must be at most 63 letters, digits, "-", "_" and ".", `+
		`with a letter or digit at each end, after an optional prefix such as "example.com/"`)
}

// AnnotationKey is LabelKey, except that the prefix may have capitals.
func AnnotationKey(key string) string { return LabelKey(strings.ToLower(key)) }

// LabelValue is the rule for the values of labels.
func LabelValue(value string) string {
	return complainUnless(len(validation.IsValidLabelValue(value)) == 0,
		`must be empty or at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`)
}

// DataKey is the rule for the keys of ConfigMaps and Secrets.
func DataKey(key string) string {
	return complainUnless(len(validation.IsConfigMapKey(key)) == 0, `must be a file name of at most 253 letters, digits, "-", "_" and "."`)
}

// IP accepts an address of either family.
func IP(value string) string {
	return complainUnless(net.ParseIP(value) != nil, `must be an IP address such as "192.0.2.1"`)
}

// CIDR accepts a range of addresses.
func CIDR(value string) string {
	_, _, err := net.ParseCIDR(value)
	return complainUnless(err == nil, `must be a range of addresses such as "192.0.2.0/24"`)
}

// CountOrPercent accepts a number of pods, or a share of them.
func CountOrPercent(value string) string {
	return complainUnless(Between(0, math.MaxInt32)(strings.TrimSuffix(value, "%")) == "", `must be a count such as "2" or a share such as "25%"`)
}

func isQuantity(value string) string {
	_, err := resource.ParseQuantity(value)
	return complainUnless(err == nil, `must be a quantity such as "2", "500m" or "1Gi"`)
}

func isBase64(value string) string {
	_, err := base64.StdEncoding.DecodeString(value)
	return complainUnless(err == nil, "must be base64, as from base64encode() or filebase64()")
}

func isMode(value string) string {
	bits, err := strconv.ParseUint(value, 8, 32)
	return complainUnless(err == nil && bits <= 0o777 && strings.HasPrefix(value, "0"), `must be permission bits in octal, in quotes and with a leading zero, such as "0644"`)
}

// Duration accepts what a timeouts block takes.
func Duration(value string) string {
	_, err := time.ParseDuration(value)
	return complainUnless(err == nil, `must be a duration such as "90s" or "10m"`)
}
