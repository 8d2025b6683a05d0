package kubectl

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// The peers write a path with dots between its keys and indexes, and do not escape the dots inside a key.
// So only a tree tells what a dotted path means.

// resolve returns the paths of a tree that the dotted paths name.
func resolve(tree any, dotted []string) []morph.Path {
	var paths []morph.Path
	for _, text := range dotted {
		paths = append(paths, resolveBelow(tree, text+".", nil)...)
	}
	return paths
}

// resolveBelow takes the rest of a dotted path, which ends in a dot.
func resolveBelow(tree any, rest string, at morph.Path) []morph.Path {
	if rest == "" {
		return []morph.Path{at}
	}
	var paths []morph.Path
	fields := payload.Object(tree)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if below, found := strings.CutPrefix(rest, key+"."); found {
			paths = append(paths, resolveBelow(fields[key], below, at.Field(key))...)
		}
	}
	for i, item := range payload.List(tree) {
		if below, found := strings.CutPrefix(rest, strconv.Itoa(i)+"."); found {
			paths = append(paths, resolveBelow(item, below, at.Item(i))...)
		}
	}
	return paths
}

// dottedOf returns a path in the peers' notation.
func dottedOf(path morph.Path) string {
	steps := make([]string, len(path))
	for i, step := range path {
		steps[i], _ = step.Key()
		if index, isItem := step.Index(); isItem {
			steps[i] = strconv.Itoa(index)
		}
	}
	return strings.Join(steps, ".")
}

// bracketedIndex matches an index in a query, such as those of status.ends.[0].port and status.ends[0].port.
var bracketedIndex = regexp.MustCompile(`\.?\[(\d+)\]`)

// parseQuery reads the key of a wait_for field. It cannot name a key that has a dot.
func parseQuery(query string) morph.Path {
	var path morph.Path
	for step := range strings.SplitSeq(bracketedIndex.ReplaceAllString(query, ".[$1]"), ".") {
		index, err := strconv.Atoi(strings.Trim(step, "[]"))
		if err == nil && strings.HasPrefix(step, "[") {
			path = path.Item(index)
		} else {
			path = path.Field(step)
		}
	}
	return path
}

// Lookup returns the value that a query or a dotted path names in a live object, or nil.
func Lookup(live map[string]any, query string) any {
	paths := resolve(live, []string{bracketedIndex.ReplaceAllString(query, ".$1")})
	if len(paths) == 0 {
		return nil
	}
	return paths[0].Get(live)
}
