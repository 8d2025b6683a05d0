package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
)

func TestAGatewaysRefusalIsQuotedWithoutHiddenValues(t *testing.T) {
	s := underOne(t)
	proxy := s.proxy()
	proxy.Add(faults.Rule{Path: "^/openapi", Fault: faults.Page(200, "Console")})
	proxy.Add(faults.Rule{Method: http.MethodPatch, Fault: faults.Page(403, "Rule 7 matched hidden-word")})
	s.manifest("v1", "Secret", `stringData = { a = sensitive("hidden-word") }`)

	result := s.ApplyFails()

	s.failsOnce(result, "A gateway refused", `Secret @NS@/it cannot be created: .*403 Forbidden: Rule 7 matched \(hidden\)`)
	assert.NotContains(t, result.Output, "hidden-word")
}

func TestAnObjectTooLargeToStoreIsSentOnce(t *testing.T) {
	s := underOne(t)
	s.crd("Widget", "")
	proxy := s.proxy()
	s.manifest("@API@", "Widget", `spec = { text = sensitive(file("text")) }`)
	// These pass etcd's limit, its client's and the API server's. A dry run meets only the last.
	for size, writes := range map[int]int{1_700_000: 1, 2_300_000: 1, 3_300_000: 0} {
		proxy.Clear()
		s.Write("text", strings.Repeat("-", size))

		s.failsOnce(s.ApplyFails(), "The object is too large", `Widget @NS@/it .* has \d{7} bytes`)

		assert.Equal(t, writes, proxy.Count(http.MethodPatch, "/widgets/"), size)
	}
}
