// Package migrate reads what other tools leave behind: import ids, other
// providers' states, and the manifest that is implicit in a live object.
package migrate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// ParseID reads an import id: apps/v1/Deployment/shop/web, or apiVersion=apps/v1,kind=Deployment,namespace=shop,name=web.
func ParseID(id string) (cluster.Ref, error) {
	parse := parseSlashes
	if first, _, _ := strings.Cut(id, "/"); strings.Contains(first, "=") {
		parse = parsePairs
	}
	ref, ok := parse(strings.TrimSpace(id))
	if !ok || ref.APIVersion == "" || ref.Kind == "" || ref.Name == "" {
		return cluster.Ref{}, problem.New("Invalid import id", `%q does not name an object. Use one of these forms:

  apps/v1/Deployment/shop/web
  v1/Namespace/shop
  apiVersion=apps/v1,kind=Deployment,namespace=shop,name=web

Leave the namespace out for a cluster-scoped kind.`, id)
	}
	return ref, nil
}

func parsePairs(id string) (ref cluster.Ref, ok bool) {
	fields := map[string]*string{"apiVersion": &ref.APIVersion, "kind": &ref.Kind, "namespace": &ref.Namespace, "name": &ref.Name}
	for pair := range strings.SplitSeq(id, ",") {
		key, value, found := strings.Cut(pair, "=")
		field := fields[strings.TrimSpace(key)]
		if !found || field == nil {
			return ref, false
		}
		*field = strings.TrimSpace(value)
		delete(fields, strings.TrimSpace(key))
	}
	return ref, true
}

// parseSlashes reads an id such as apps/v1/Deployment/shop/web. The kind is the second part if the id begins with "v1",
// and otherwise the third: the core group has only the version v1, and no group is named v1.
func parseSlashes(id string) (cluster.Ref, bool) {
	parts := strings.Split(id, "/")
	at := 2
	if parts[0] == "v1" {
		at = 1
	}
	names := len(parts) - at - 1
	if names < 1 || names > 2 || slices.Contains(parts, "") {
		return cluster.Ref{}, false
	}
	ref := cluster.Ref{APIVersion: strings.Join(parts[:at], "/"), Kind: parts[at], Name: parts[len(parts)-1]}
	if names == 2 {
		ref.Namespace = parts[at+1]
	}
	return ref, versionName.MatchString(parts[at-1])
}

var versionName = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)
