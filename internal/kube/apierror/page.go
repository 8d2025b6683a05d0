package apierror

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// excerptLength is how many characters of a gateway's page a message quotes.
const excerptLength = 400

// QuotePage returns the start of a web page's text on one line. It is "" for any other body, which may be an object with secrets.
func QuotePage(body []byte) string {
	if !isHTML(body) {
		return ""
	}
	return excerptLine(visibleText(body))
}

func isHTML(body []byte) bool { return strings.HasPrefix(http.DetectContentType(body), "text/html") }

// pageText returns what a person could read in an answer's body, without the credential that the request carried.
func pageText(response *http.Response, body []byte) string {
	var text string
	switch {
	case isHTML(body):
		text = visibleText(body)
	case strings.HasPrefix(http.DetectContentType(body), "text/"):
		text = string(body)
	}
	if response.Request == nil {
		return text
	}
	_, credential, _ := strings.Cut(response.Request.Header.Get("Authorization"), " ")
	return Scrub(text, credential)
}

func visibleText(page []byte) string {
	var parts []string
	tokens, unseen := html.NewTokenizer(bytes.NewReader(page)), false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind != html.TextToken {
			tag, _ := tokens.TagName()
			unseen = kind == html.StartTagToken && slices.Contains([]string{"script", "style", "noscript"}, string(tag))
		} else if !unseen {
			parts = append(parts, string(tokens.Text()))
		}
	}
	// The title is often the first heading too.
	parts = slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" })
	return strings.Join(slices.Compact(parts), " ")
}

// excerptLine shortens a text to one line, without control characters.
func excerptLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > excerptLength {
		return string(line[:excerptLength]) + "..."
	}
	return string(line)
}
