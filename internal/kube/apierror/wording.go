package apierror

import (
	"regexp"
	"sync"
)

// pattern is a regular expression that is compiled on first use, since most runs meet no refusal.
type pattern struct{ compiled func() *regexp.Regexp }

func lazyPattern(expression string) pattern {
	return pattern{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

func (p pattern) FindStringSubmatch(text string) []string {
	return p.compiled().FindStringSubmatch(text)
}

func (p pattern) FindAllStringSubmatch(text string, n int) [][]string {
	return p.compiled().FindAllStringSubmatch(text, n)
}

// messageMatches reports whether a message matches the pattern once its quoted strings are emptied. Quoted strings may
// be the user's own text.
func messageMatches(message string, p pattern) bool {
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
		{Missing, lazyPattern(`is forbidden: status unknown for quota`)},
		{OverQuota, lazyPattern(`is forbidden: exceeded quota`)},
		{Forbidden, lazyPattern(`User ""`)},
	}
	internalWordings = []wording{
		{WebhookDown, lazyPattern(`failed calling webhook|conversion webhook for`)},
		{RetiredVersion, retiredVersion},
		{Mistyped, lazyPattern(`failed to create typed|failed to convert (new|live) object`)},
		{TooLarge, lazyPattern(`etcdserver: request is too large|message larger than max`)},
	}
)

// The wordings of a whole message.
var (
	deniedByWebhook = lazyPattern(`^admission webhook "" denied the request`)
	noDryRun        = lazyPattern(`^admission webhook "" does not support dry run`)
	noAccount       = lazyPattern(`is forbidden: error looking up service account [^/]+/([^:]+):`)
	noPriorityClass = lazyPattern(`is forbidden: no PriorityClass with name (\S+)`)
	retiredVersion  = lazyPattern(`request to convert CR to an invalid group/version: `)
	ofLiveObject    = lazyPattern(`live object`)
	mistypedField   = lazyPattern(`\s(\.[^\s:\[]+)(?:\[\S*)?: (?:expected|field not declared)`)
	grpcCode        = lazyPattern(`^rpc error: code = \w+ desc = `)
	goValue         = lazyPattern(`, got &?(value\.|\{).*`)
)

// The wordings of one cause.
var (
	conflictWith   = lazyPattern(`^conflict with "([^"]*)"`)
	deniedByPolicy = lazyPattern(`^(ValidatingAdmissionPolicy|policy) '`)
	allocated      = lazyPattern(`provided (port|IP) is already allocated`)
	unchecked      = lazyPattern(`some validation rules were not checked`)
	immutable      = lazyPattern(`\bimmutable\b|may not (be )?(change|updated)|can ?not (change|be (changed|updated|modified))|updates to .* are forbidden|` +
		`pod updates may not|cannot be (set once created|cleared once set)`)
)

// The forms in which the server quotes a value.
var (
	quoted = lazyPattern(`"(?:[^"\\]|\\.)*"`)
	// compoundValue is a whole object or list, in Go's notation or JSON.
	compoundValue = lazyPattern(`^(\w+ value|Not found): [^":]*[{\[(].*[}\])](: |$)`)
	scalarValue   = lazyPattern(`^(\w+ value|Not found): (?:"(?:[^"\\]|\\.)*"|[^:]*)(: |$)`)
	// bareKey is a map's key in a cause's field.
	bareKey = lazyPattern(`\[([^\]"]*[^\]"0-9][^\]"]*)\]`)
	// equality is a CEL rule that compares a value, or one field of it, with the old one.
	equality = lazyPattern(`^(self|oldSelf)((?:\.\w+)*)==(self|oldSelf)((?:\.\w+)*)$`)
)
