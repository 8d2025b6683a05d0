package helmlib

import (
	"encoding/base64"
	"strings"
	"text/template"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

// drawingFunctions are the template functions whose result differs from one call to the next.
var drawingFunctions = []string{
	"randAlphaNum", "randAlpha", "randNumeric", "randAscii", "randBytes", "randInt", "shuffle", "uuidv4", "now", "ago",
	"bcrypt", "htpasswd", "encryptAES", "genPrivateKey",
	"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
}

// certificate has the fields of what genCA returns.
type certificate struct{ Cert, Key string }

// standInsFor returns a constant function for each that draws, or nil for real draws.
// The two sorts differ in every character and in every part of a time, so that no slice or format of theirs is the same.
func standInsFor(draws chart.Draws) template.FuncMap {
	if draws == chart.RealDraws {
		return nil
	}
	letter, digit, moment := "a", "1", time.Date(2001, time.January, 2, 3, 4, 5, 111111111, time.UTC)
	if draws == chart.SecondStandIns {
		letter, digit, moment = "f", "8", time.Date(2038, time.November, 27, 18, 59, 48, 888888888, time.UTC)
	}
	letters := func(count int) string { return strings.Repeat(letter, max(0, count)) }
	text := func(...any) string { return letters(60) }
	pair := func(...any) certificate { return certificate{Cert: letters(60), Key: letters(60)} }
	return template.FuncMap{
		"randAlphaNum": letters, "randAlpha": letters, "randAscii": letters,
		"randNumeric": func(count int) string { return strings.Repeat(digit, max(0, count)) },
		"randBytes":   func(count int) string { return base64.StdEncoding.EncodeToString([]byte(letters(count))) },
		"randInt": func(least, limit int) int {
			if draws == chart.FirstStandIns {
				return least
			}
			return limit - 1
		},
		"shuffle": func(original string) string { return letters(len(original)) },
		"uuidv4": func() string {
			return strings.Join([]string{letters(8), letters(4), letters(4), letters(4), letters(12)}, "-")
		},
		"now": func() time.Time { return moment },
		"ago": func(any) string { return digit + "s" },

		"bcrypt": text, "htpasswd": text, "encryptAES": text, "genPrivateKey": text,
		"genCA": pair, "genCAWithKey": pair, "genSelfSignedCert": pair, "genSelfSignedCertWithKey": pair, "genSignedCert": pair, "genSignedCertWithKey": pair,
	}
}
