package apierror

import (
	"regexp"
	"sync"
)

// pattern is a regular expression that is compiled on first use, since most runs meet no refusal.
type pattern struct{ compiled func() *regexp.Regexp }

func lazy(expression string) pattern {
	return pattern{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

func (p pattern) FindStringSubmatch(text string) []string {
	return p.compiled().FindStringSubmatch(text)
}

func (p pattern) FindAllStringSubmatch(text string, n int) [][]string {
	return p.compiled().FindAllStringSubmatch(text, n)
}

// says reports whether the server's own words match, with all that they quote cut out.
func says(message string, p pattern) bool {
	return p.compiled().MatchString(quoted.compiled().ReplaceAllString(message, `""`))
}

type wording struct {
	reason  Reason
	pattern pattern
}

// The wordings that tell apart the refusals of one status code.
var (
	forbiddenWordings = []wording{
		{Missing, noAccount},
		{Missing, noPriorityClass},
		{Missing, lazy(`is forbidden: status unknown for quota`)},
		{OverQuota, lazy(`is forbidden: exceeded quota`)},
		{Forbidden, lazy(`User ""`)},
	}
	internalWordings = []wording{
		{WebhookDown, lazy(`failed calling webhook|conversion webhook for`)},
		{RetiredVersion, retiredVersion},
		{Mistyped, lazy(`failed to create typed|failed to convert (new|live) object`)},
		{TooLarge, lazy(`etcdserver: request is too large|message larger than max`)},
	}
)

// The wordings of a whole message.
var (
	deniedByWebhook = lazy(`^admission webhook "" denied the request`)
	noDryRun        = lazy(`^admission webhook "" does not support dry run`)
	noAccount       = lazy(`is forbidden: error looking up service account [^/]+/([^:]+):`)
	noPriorityClass = lazy(`is forbidden: no PriorityClass with name (\S+)`)
	retiredVersion  = lazy(`request to convert CR to an invalid group/version: `)
	ofLiveObject    = lazy(`live object`)
	mistypedField   = lazy(`\s(\.[^\s:\[]+)(?:\[\S*)?: (?:expected|field not declared)`)
	grpcCode        = lazy(`^rpc error: code = \w+ desc = `)
	goValue         = lazy(`, got &?(value\.|\{).*`)
)

// The wordings of one cause.
var (
	conflictWith   = lazy(`^conflict with "([^"]*)"`)
	deniedByPolicy = lazy(`^(ValidatingAdmissionPolicy|policy) '`)
	allocated      = lazy(`provided (port|IP) is already allocated`)
	unchecked      = lazy(`some validation rules were not checked`)
	immutable      = lazy(`\bimmutable\b|may not (be )?(change|updated)|can ?not (change|be (changed|updated|modified))|updates to .* are forbidden|` +
		`pod updates may not|cannot be (set once created|cleared once set)`)
)

// The forms in which the server quotes a value.
var (
	quoted = lazy(`"(?:[^"\\]|\\.)*"`)
	// compoundValue is a whole object or list, in Go's notation or JSON.
	compoundValue = lazy(`^(\w+ value|Not found): [^":]*[{\[(].*[}\])](: |$)`)
	scalarValue   = lazy(`^(\w+ value|Not found): (?:"(?:[^"\\]|\\.)*"|[^:]*)(: |$)`)
	// bareKey is a map's key in a cause's field.
	bareKey = lazy(`\[([^\]"]*[^\]"0-9][^\]"]*)\]`)
	// equality is a CEL rule that compares a value, or one field of it, with the old one.
	equality = lazy(`^(self|oldSelf)((?:\.\w+)*)==(self|oldSelf)((?:\.\w+)*)$`)
)
