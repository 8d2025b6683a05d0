package enginetest

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

var servedKinds = []string{
	"ConfigMap", "Secret", "Service", "ServiceAccount", "Pod", "Namespace", "PersistentVolumeClaim", "PersistentVolume",
	"Deployment", "StatefulSet", "Job", "HorizontalPodAutoscaler", "CustomResourceDefinition", "Widget", "Tenant",
}

// Server stands in for an API server. It stores what it is sent, and has no controllers, no defaults and no garbage collector.
// Every object's field `frozen` is immutable, and a new object that has the field `invalid` is refused.
type Server struct {
	// Forbidden, if set, matches the requests to refuse, each written like "GET /api/v1/namespaces/shop/pods".
	Forbidden *regexp.Regexp
	// FailsAfter, if set, matches the request from which on every one is refused, as if the provider had been killed.
	FailsAfter *regexp.Regexp

	t       testing.TB
	url     string
	mu      sync.Mutex
	objects map[string]map[string]any
	writes  []string
	created int
	isDown  bool
}

// NewServer returns a server on loopback that has the objects which the lines describe.
func NewServer(t testing.TB, lines ...string) *Server {
	s := &Server{t: t, objects: map[string]map[string]any{}}
	s.Put(lines...)
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.url = listener.URL
	return s
}

// Put stores objects, in place of any that have their names.
func (s *Server) Put(lines ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, line := range lines {
		live := Live(s.t, line)
		s.objects[pathOf(cluster.RefOf(live))] = live
	}
}

// Get returns the object that has a kind and a name, or nil.
func (s *Server) Get(kindAndName string) map[string]any {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.objects[pathOf(cluster.RefOf(Object(s.t, kindAndName)))]
}

// Writes returns what has been changed so far, each like "delete Secret shop/login Background" or "write Secret shop/login".
func (s *Server) Writes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.writes)
}

// Recover ends what FailsAfter has begun.
func (s *Server) Recover() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.FailsAfter, s.isDown = nil, false
}

// Connect begins a run of the provider, whose protected_kinds are the given ones.
func (s *Server) Connect(protectedKinds ...string) (*session.Session, *session.Cluster) {
	var settings session.Settings
	for _, kind := range protectedKinds {
		selector, err := kinds.ParseSelector(kind)
		require.NoError(s.t, err)
		settings.Protected = append(settings.Protected, selector)
	}
	current := session.NewHolder("test").Begin(settings)
	c, err := current.For(cluster.Settings{Host: s.url})
	require.NoError(s.t, err)
	c.Namespace = Namespace
	return current, c
}

func versionPath(apiVersion string) string {
	if apiVersion == "v1" {
		return "/api/v1"
	}
	return "/apis/" + apiVersion
}

func collectionOf(ref cluster.Ref) string {
	if ref.Namespace == "" {
		return versionPath(ref.APIVersion) + "/" + pluralOf(ref.Kind)
	}
	return versionPath(ref.APIVersion) + "/namespaces/" + ref.Namespace + "/" + pluralOf(ref.Kind)
}

func pathOf(ref cluster.Ref) string { return collectionOf(ref) + "/" + ref.Name }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text, _ := io.ReadAll(r.Body)
	body, _ := payload.Parse(text)
	code, answer := s.answer(r, payload.Object(body))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	assert.NoError(s.t, json.NewEncoder(w).Encode(answer))
}

func (s *Server) answer(r *http.Request, body map[string]any) (int, map[string]any) {
	path := r.URL.Path
	live := s.objects[path]
	s.isDown = s.isDown || (s.FailsAfter != nil && s.FailsAfter.MatchString(r.Method+" "+path))
	switch discovered := s.discover(path); {
	case s.isDown, s.Forbidden != nil && s.Forbidden.MatchString(r.Method+" "+path):
		return refusal(http.StatusForbidden, "Forbidden", `it is forbidden: User "reader" cannot use resource "this" in API group ""`, path)
	case discovered != nil:
		return http.StatusOK, discovered
	case r.Method == http.MethodPost, r.Method == http.MethodPatch:
		return s.write(r, body)
	case r.Method == http.MethodGet && slices.ContainsFunc(servedKinds, func(kind string) bool { return strings.HasSuffix(path, "/"+pluralOf(kind)) }):
		return http.StatusOK, s.list(path)
	case live == nil:
		return refusal(http.StatusNotFound, "NotFound", "not found", path)
	case r.Method == http.MethodGet:
		return http.StatusOK, live
	case payload.Text(body, "preconditions", "uid") != payload.Meta(live, "uid"):
		// A real server would delete without the precondition. No test wants that.
		return refusal(http.StatusConflict, "Conflict", "Precondition failed", path)
	}
	delete(s.objects, path)
	s.writes = append(s.writes, fmt.Sprintf("delete %s %s", cluster.RefOf(live), body["propagationPolicy"]))
	return http.StatusOK, map[string]any{"kind": "Status", "status": "Success"}
}

func (s *Server) discover(path string) map[string]any {
	var groups, resources []any
	apiVersion := ""
	for _, kind := range servedKinds {
		ref := cluster.RefOf(Object(s.t, kind+" a"))
		if group := ref.GroupKind().Group; group != "" {
			groups = append(groups, map[string]any{"name": group, "versions": []any{map[string]any{"groupVersion": ref.APIVersion}}})
		}
		if versionPath(ref.APIVersion) == path {
			apiVersion = ref.APIVersion
			resources = append(resources, map[string]any{"name": pluralOf(kind), "kind": kind, "namespaced": ref.Namespace != "", "verbs": []any{"list", "delete"}})
		}
	}
	switch {
	case path == "/apis":
		return map[string]any{"kind": "APIGroupList", "groups": groups}
	case apiVersion != "":
		return map[string]any{"kind": "APIResourceList", "groupVersion": apiVersion, "resources": resources}
	}
	return nil
}

func (s *Server) list(path string) map[string]any {
	items := []any{}
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		ref := cluster.RefOf(s.objects[key])
		if collectionOf(ref) == path || collectionOf(cluster.Ref{APIVersion: ref.APIVersion, Kind: ref.Kind}) == path {
			items = append(items, s.objects[key])
		}
	}
	return map[string]any{"apiVersion": "v1", "kind": "List", "items": items}
}

func (s *Server) write(r *http.Request, body map[string]any) (int, map[string]any) {
	path := r.URL.Path
	if r.Method == http.MethodPost {
		path += "/" + payload.Meta(body, "name")
	}
	live := s.objects[path]
	after := payload.Object(morph.Merge(live, body, nil))
	if live == nil && r.Header.Get("Content-Type") == "application/merge-patch+json" {
		return refusal(http.StatusNotFound, "NotFound", "not found", path)
	}
	switch isNew := live == nil || r.Method == http.MethodPost; {
	case isNew && body["invalid"] != nil:
		return invalid("invalid", "it is too small", path)
	case live != nil && isNew:
		return refusal(http.StatusConflict, "AlreadyExists", "it already exists", path)
	case live != nil && !payload.Equal(live["frozen"], after["frozen"]):
		return invalid("frozen", "field is immutable", path)
	case live == nil:
		s.created++
		after = payload.With(after, fmt.Sprint("new-", s.created), "metadata", "uid")
		after = payload.With(after, "1", "metadata", "resourceVersion")
	}
	if !r.URL.Query().Has("dryRun") {
		s.objects[path] = after
		s.writes = append(s.writes, "write "+cluster.RefOf(after).String())
	}
	return http.StatusOK, after
}

func refusal(code int, reason, message, path string) (int, map[string]any) {
	parts := strings.Split(path, "/")
	details := map[string]any{"name": parts[len(parts)-1], "kind": parts[len(parts)-2]}
	return code, map[string]any{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code, "reason": reason, "message": message, "details": details}
}

func invalid(field, why, path string) (int, map[string]any) {
	code, status := refusal(http.StatusUnprocessableEntity, "Invalid", why, path)
	cause := map[string]any{"reason": "FieldValueInvalid", "field": field, "message": "Invalid value: 1: " + why}
	return code, payload.With(status, []any{cause}, "details", "causes")
}
