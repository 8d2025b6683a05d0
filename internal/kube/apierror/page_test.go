package apierror

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

func gatewaySays(code int, body string) *Error {
	request := &http.Request{Header: http.Header{"Authorization": {"Bearer our-own-token"}}}
	return FromResponse(&http.Response{StatusCode: code, Request: request}, []byte(body))
}

func TestAGatewaysAnswerIsQuotedAsOneShortLine(t *testing.T) {
	for body, want := range map[string]string{
		"":                       "",
		"\x00\x01binary":         "",
		"rule 7\n\x1b[2Jmatched": ": rule 7 [2Jmatched",
		`{"error": "no"}`:        `: {"error": "no"}`,
		"not for our-own-token":  ": not for (hidden)",
		strings.Repeat("é", 999): ": " + strings.Repeat("é", excerptLength) + "...",

		"<html><title>403 Forbidden</title>\n<h1>403 Forbidden</h1><hr>nginx":              ": nginx",
		"<!DOCTYPE html><style>p {}</style><script>a<b</script><p>Rule&nbsp;7 &amp; 8</p>": ": Rule 7 & 8",
	} {
		assert.Equal(t, "the server answered 403 Forbidden"+want, gatewaySays(403, body).Message)
	}
}

func TestAGatewaysWordsDecideNothing(t *testing.T) {
	for code, want := range map[int]Reason{
		302: Intercepted, 400: Intercepted, 403: Intercepted, 409: Intercepted, 410: Intercepted, 422: Intercepted, 501: Intercepted,
		404: NotFound, 413: TooLarge, 429: Unavailable, 500: Unavailable, 502: Unavailable,
	} {
		assert.Equal(t, want, gatewaySays(code, `User "u": failed calling webhook`).Reason(), code)
	}
}

func TestAnEchoedSecretIsHiddenEvenWhereTheQuoteEnds(t *testing.T) {
	const word = "a long  and hidden <word>"
	secret := map[string]any{"apiVersion": "v1", "kind": "Secret", "stringData": map[string]any{"a": word}}
	redactor := NewRedactor(morph.NewMask(secret, nil), nil, nil)
	redactor.Note(secret)

	said := redactor.Message(gatewaySays(403, "<p>"+strings.Repeat("-", excerptLength-10)+"a long  and hidden &lt;word&gt;"))

	assert.True(t, strings.HasSuffix(said, "-(hidden)"), said)
}

func TestOnlyAWebPageIsQuotedFromASuccess(t *testing.T) {
	assert.Equal(t, "Sign in", QuotePage([]byte("<html><body>Sign in")))
	assert.Empty(t, QuotePage([]byte(`{"kind": "Secret", "data": {"a": "cut`)))
}
