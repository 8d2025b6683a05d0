package apierror

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestScrubFindsASecretInEverySpelling(t *testing.T) {
	for _, c := range []struct{ secret, said, want string }{
		{"marmalade", `no "xmarmaladex" here`, `no "x(hidden)x" here`},
		{"marmalade", "got bWFybWFsYWRl", "got (hidden)"},
		{"bWFybWFsYWRl", "got marmalade", "got (hidden)"},
		{"first line\n  second <line>", `"first line\n  second \u003cline\u003e"`, `"(hidden)"`},
		{"first line\n  second line", "near: second line", "near: (hidden)"},
		{"info", "information: info.", "information: (hidden)."},
		{"1", `1 fault: "1"`, "1 fault: (hidden)"},
		{"", "nothing", "nothing"},
	} {
		assert.Equal(t, c.want, Scrub(c.said, c.secret))
	}
}

func TestScrubSparesNamesButNoSecretThatHoldsOne(t *testing.T) {
	secrets := []string{"orders", "frontend", "postgres://orders:plum@db"}
	names := []string{"orders", "orders-5d8-x2x", "frontend-proxy"}
	for said, want := range map[string]string{
		"pod orders-5d8-x2x of orders":           "pod orders-5d8-x2x of orders",
		"frontend-proxy has the role frontend":   "frontend-proxy has the role (hidden)",
		"cannot reach postgres://orders:plum@db": "cannot reach (hidden)",
	} {
		assert.Equal(t, want, redactSecrets(said, secrets, names...))
	}
}

func TestACauseLosesTheObjectThatItQuotes(t *testing.T) {
	for said, want := range map[string]string{
		`Invalid value: core.PodSpec{Env:"a: b"}: field is immutable`: "Invalid value: field is immutable",
		`Invalid value: {"env":[{"value":"a"}]}: field is immutable`:  "Invalid value: field is immutable",
		"Forbidden: pod updates may not change fields\n- \"old\"":     "Forbidden: pod updates may not change fields",
		`Invalid value: "a: b": must be a number`:                     `Invalid value: "a: b": must be a number`,
	} {
		assert.Equal(t, want, Cause{Message: said}.withoutCompound())
	}
	assert.Equal(t, "Invalid value: must be a number", Cause{Message: `Invalid value: "a: \"b\"": must be a number`}.withoutValue())
}
