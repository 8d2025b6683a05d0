package faults_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
)

// start puts a proxy before a server that echoes the credentials and counts what reaches it.
func start(t *testing.T) (*faults.Proxy, *atomic.Int32) {
	var arrived atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrived.Add(1)
		_, _ = io.WriteString(w, r.Header.Get("Authorization"))
	}))
	t.Cleanup(server.Close)
	return faults.Start(t, &rest.Config{Host: server.URL, BearerToken: "admin"}), &arrived
}

func call(ctx context.Context, method, url string) (code int, body string, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return 0, "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}

func TestProxySignsIn(t *testing.T) {
	proxy, _ := start(t)

	_, body, err := call(t.Context(), http.MethodGet, proxy.URL)

	require.NoError(t, err)
	assert.Equal(t, "Bearer admin", body)
}

func TestRulesChooseRequestsAndAllAreCounted(t *testing.T) {
	proxy, _ := start(t)
	proxy.Add(faults.Rule{Method: "PATCH", Path: "^/a", Except: "dryRun", After: 1, Times: 2, Fault: faults.Status(503, "away")})

	var codes []int
	for _, r := range []struct{ Method, URI string }{
		{"GET", "/a"}, {"PATCH", "/b"}, {"PATCH", "/a"}, {"PATCH", "/a?dryRun=All"}, {"PATCH", "/a"}, {"PATCH", "/a"}, {"PATCH", "/a"},
	} {
		code, _, err := call(t.Context(), r.Method, proxy.URL+r.URI)
		require.NoError(t, err)
		codes = append(codes, code)
	}

	assert.Equal(t, []int{200, 200, 200, 200, 503, 503, 200}, codes)
	assert.Equal(t, 5, proxy.Count("PATCH", "^/a"))
	proxy.Clear()
	assert.Empty(t, proxy.Requests())
}

func TestBrokenAnswersDifferInWhatArrives(t *testing.T) {
	for name, c := range map[string]struct {
		fault   faults.Fault
		arrives int32
		body    string
	}{
		"reset":       {faults.Reset, 0, ""},
		"lost answer": {faults.LoseAnswer, 1, ""},
		"cut":         {faults.Cut(3), 1, "Bea"},
	} {
		t.Run(name, func(t *testing.T) {
			proxy, arrived := start(t)
			proxy.Add(faults.Rule{Fault: c.fault})

			_, body, err := call(t.Context(), http.MethodPost, proxy.URL)

			require.Error(t, err)
			assert.Equal(t, c.body, body)
			assert.Equal(t, c.arrives, arrived.Load())
		})
	}
}

func TestHangLastsUntilTheClientGivesUp(t *testing.T) {
	proxy, _ := start(t)
	proxy.Add(faults.Rule{Fault: faults.Hang})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()

	_, _, err := call(ctx, http.MethodGet, proxy.URL)

	require.ErrorIs(t, err, context.DeadlineExceeded)
}
