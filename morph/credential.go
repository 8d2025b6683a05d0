package morph

import (
	"regexp"
	"slices"
	"strings"
)

// This file tells a credential by the name that it goes by: a key, a flag or a variable.

// nameClass is what a name says about its value.
type nameClass int

const (
	ordinaryName nameClass = iota
	// credentialName is that of a credential, such as adminPassword.
	credentialName
	// ambiguousName is that of a credential or of a reference to a Secret, such as tlsSecret.
	ambiguousName
)

// The endings of names, in lower case and without separators. The ending decides: passwordFile and secretName are no credentials.
var (
	credentialEndings = []string{
		"password", "passwd", "passphrase", "requirepass", "token", "authorization",
		"apikey", "accesskey", "secretkey", "secretkeybase", "privatekey", "masterkey", "encryptionkey", "signingkey", "licensekey", "accountkey",
		"clientsecret", "apisecret", "appsecret", "consumersecret", "cookiesecret", "sessionsecret", "sharedsecret", "hmacsecret", "jwtsecret",
	}
	ambiguousEndings = []string{"secret", "credential", "credentials"}
	// abbreviations count only as words of their own, unlike the pass of bypass.
	abbreviations = []string{"pass", "pwd"}
)

// classOf tells what a name says about its value. It must not allocate, because it is called for every key of every
// object.
func classOf(name string) nameClass {
	hasEnding := func(ending string) bool { return endingAt(name, ending) >= 0 }
	hasLastWord := func(word string) bool { return beginsWord(name, endingAt(name, word)) }
	switch {
	case slices.ContainsFunc(credentialEndings, hasEnding), slices.ContainsFunc(abbreviations, hasLastWord):
		return credentialName
	case !slices.ContainsFunc(ambiguousEndings, hasEnding):
		return ordinaryName
	case strings.ContainsAny(name, "_.") && !strings.Contains(name, "/"):
		// Kubernetes' references are in camel case or have hyphens. HOOK_SECRET and hook.secret are a program's own settings.
		return credentialName
	}
	return ambiguousName
}

// endingAt returns where the ending begins in name, whatever the case and the separators, or -1.
func endingAt(name, ending string) int {
	const lowerCase = 'a' - 'A'
	at := len(name)
	for i := len(ending) - 1; i >= 0; i-- {
		at--
		if at > 0 && i < len(ending)-1 && isSeparator(name[at]) {
			at--
		}
		if at < 0 || name[at]|lowerCase != ending[i] {
			return -1
		}
	}
	return at
}

func isSeparator(c byte) bool { return c == '_' || c == '-' || c == '.' }

func beginsWord(name string, at int) bool {
	if at <= 0 {
		return at == 0
	}
	isCamelCase := 'A' <= name[at] && name[at] <= 'Z' && 'a' <= name[at-1] && name[at-1] <= 'z'
	return isCamelCase || isSeparator(name[at-1])
}

var (
	// objectName matches the name of a Secret, with or without its namespace.
	objectName = regexp.MustCompile(`^([a-z0-9-]+/)?[a-z0-9][a-z0-9.-]*$`)
	// randomToken matches what no one would call a Secret, though they could: a long run of hex digits.
	randomToken = regexp.MustCompile(`^[0-9a-f]{20,}$`)
	// reference matches what only says where a credential is: a variable, a template's expression or a mounted file.
	reference = regexp.MustCompile(`^(Bearer |Basic )?(\$[({]|\{\{|\$[A-Z][A-Z_]*$|\$[a-z][a-zA-Z_.]*$|/(etc|var|run|mnt|opt|home|tmp|secrets?|vault)/)`)
	// switches are the values of settings such as automountServiceAccountToken.
	switches = []string{"", "0", "1", "true", "false", "yes", "no", "on", "off", "none", "null"}
)

// isCredential reports whether the value that goes by a name is a credential.
func isCredential(name, value string) bool {
	class := classOf(name)
	if class == ordinaryName {
		return false
	}
	if isSwitch(value) || reference.MatchString(value) {
		return false
	}
	return class == credentialName || !objectName.MatchString(value) || randomToken.MatchString(value)
}

func isSwitch(value string) bool {
	return slices.ContainsFunc(switches, func(word string) bool { return strings.EqualFold(word, value) })
}
