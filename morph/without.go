package morph

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file leaves hidden values to the cluster when a live object becomes configuration, as in an import or a query.

// WithoutCredentials returns a manifest with Placeholder for each value that is a credential by its name or form, and
// for each env value that may be a secret. The other env values stay, for a query to write to its file.
func WithoutCredentials(manifest map[string]any) map[string]any {
	doubtful := slices.DeleteFunc(findEnvValues(manifest), func(path Path) bool {
		variable := path[:len(path)-1].Get(manifest)
		return !mayBeSecret(payload.Text(variable, "name"), payload.Text(variable, "value"))
	})
	return withPlaceholdersAt(manifest, slices.Concat(findCredentials(manifest), doubtful))
}

// WithoutEnvValues returns a manifest with Placeholder for the value of each environment variable of its containers.
func WithoutEnvValues(manifest map[string]any) map[string]any {
	return withPlaceholdersAt(manifest, findEnvValues(manifest))
}

func withPlaceholdersAt(manifest map[string]any, paths []Path) map[string]any {
	for _, path := range paths {
		manifest = payload.Object(path.Set(manifest, Placeholder))
	}
	return manifest
}

// findEnvValues returns the paths of the containers' env values that are not blank.
func findEnvValues(manifest map[string]any) []Path {
	var found []Path
	walkTree(manifest, newWalkPath(nil), func(value any, at walkPath) bool {
		if text, _ := value.(string); text != "" && inEnvValue(Path(at)) {
			found = append(found, at.copyPath())
		}
		return true
	})
	return found
}

var (
	// secretWords make a variable doubtful wherever its name has one as a word, as in STRIPE_KEY or DB_PASSWORD_PROD.
	secretWords = []string{
		"auth", "bearer", "credential", "credentials", "creds", "dsn", "hmac", "key", "keys", "licence", "license", "pass", "passphrase",
		"passwd", "password", "pat", "pepper", "pin", "private", "pw", "pwd", "salt", "secret", "secrets", "seed", "token", "tokens", "webhook",
	}
	wordsOfName = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
	// longRun matches letters and digits with no separator between them, of which people write few.
	longRun = regexp.MustCompile(`[A-Za-z0-9]{10,}`)
)

// mayBeSecret reports whether anything in a variable's name or value suggests a secret. It doubts more than
// isCredential does, since env values are hidden by default everywhere else.
func mayBeSecret(name, value string) bool {
	if isSwitch(value) || reference.MatchString(value) {
		return false
	}
	isSecretWord := func(word string) bool { return slices.Contains(secretWords, strings.ToLower(word)) }
	return slices.ContainsFunc(wordsOfName.FindAllString(name, -1), isSecretWord) ||
		slices.ContainsFunc(longRun.FindAllString(value, -1), looksGenerated)
}

// looksGenerated reports whether a run of letters and digits is too long for a word, or mixes letters with digits.
func looksGenerated(run string) bool {
	const longestWord = 20
	const digits = "0123456789"
	isMixed := strings.ContainsAny(run, digits) && strings.Trim(run, digits) != ""
	return isMixed || len(run) > longestWord
}
