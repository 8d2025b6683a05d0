package lifecycle

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// clearEmptied empties by merge patch what the body empties, since an apply gets that wrong on custom objects.
func (o *operation) clearEmptied(ctx context.Context) error {
	patch := o.emptyingPatch()
	if len(patch) == 0 {
		return nil
	}
	// If the step between is invalid, the apply may still succeed, and otherwise says why.
	if err := o.patch(ctx, patch); cluster.Code(err) != http.StatusUnprocessableEntity {
		return err
	}
	return nil
}

func (o *operation) emptyingPatch() map[string]any {
	if o.live == nil || o.kind().BuiltIn() {
		return nil
	}
	sent := o.outgoing()
	swept := ownership.WithoutLeftovers(o.yield().Before, sent, o.live, o.schema)
	return mergePatch(o.live, ownership.Emptied(sent, swept, o.schema, o.manager()))
}

// lostEmpty reports whether the answer lacks a {} or [] that was sent outside any list.
func lostEmpty(sent, answer any) bool {
	fields, isObject := sent.(map[string]any)
	if _, isList := sent.([]any); (isObject || isList) && morph.IsZero(sent) {
		return answer == nil
	}
	for key, value := range fields {
		if lostEmpty(value, morph.Path{}.Field(key).Get(answer)) {
			return true
		}
	}
	return false
}

// staleDefaults returns the fields to overwrite if all that the server refuses is what it once filled in itself. Nobody
// owns a Deployment's default rollingUpdate, so no apply removes it. It has to go together with the change beside it.
func (o *operation) staleDefaults(err error) []morph.Path {
	refusal := cluster.Refused(err)
	if o.live == nil || !o.kind().BuiltIn() || refusal.Code != http.StatusUnprocessableEntity || o.immutableCause(refusal) != nil {
		return nil
	}
	body := o.outgoing()
	var paths []morph.Path
	for _, cause := range refusal.Causes {
		path := serverPath(cause.Field)
		if !o.isStaleDefault(body, path) {
			return nil
		}
		paths = append(paths, path)
		parent := path[:len(path)-1]
		beside, _ := parent.Get(body).(map[string]any)
		for key, value := range beside {
			if text, isText := value.(string); isText && text != parent.Field(key).Get(o.live) {
				paths = append(paths, parent.Field(key))
			}
		}
	}
	return paths
}

func (o *operation) isStaleDefault(body map[string]any, path morph.Path) bool {
	isIndex := func(step morph.Step) bool {
		_, is := step.Index()
		return is
	}
	objects := func(name string) bool { return name != o.manager() && o.stopsAt(conflict{manager: name}) }
	return len(path) > 1 && !slices.ContainsFunc(path, isIndex) && path.Get(body) == nil && path.Get(o.live) != nil &&
		!slices.ContainsFunc(ownership.Owners(o.live, body, o.schema, path), objects)
}

// repairFor returns what clears the way for an apply that could never succeed by itself, or nil.
func (o *operation) repairFor(err error) func(context.Context) error {
	if paths := append(o.retyped(err), o.staleDefaults(err)...); paths != nil {
		return func(ctx context.Context) error { return o.overwrite(ctx, paths) }
	}
	if o.live != nil && cluster.Refused(err).RetiredVersion() != "" {
		return func(ctx context.Context) error {
			return o.patch(ctx, mergePatch(o.live, ownership.InOwnVersion(o.live)))
		}
	}
	return nil
}

// mistypedField finds paths in the server's complaint. Inside a list, it stops at the list.
var mistypedField = regexp.MustCompile(`\s\.([^\s:\[]+)(?:\[\S*)?: (?:expected|field not declared)`)

// retyped returns the stored fields whose type the CRD has changed since.
func (o *operation) retyped(err error) []morph.Path {
	refusal := cluster.Refused(err)
	if o.live == nil || !refusal.Mistyped() || !strings.Contains(refusal.Message, "live object") {
		return nil
	}
	var paths []morph.Path
	for _, match := range mistypedField.FindAllStringSubmatch(refusal.Message, -1) {
		if path := resolveDotted(o.live, match[1]); path != nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// resolveDotted reads a path whose keys may themselves hold dots, by looking at the object.
func resolveDotted(tree any, dotted string) morph.Path {
	fields, _ := tree.(map[string]any)
	if _, ok := fields[dotted]; ok {
		return morph.Path{}.Field(dotted)
	}
	for key, value := range fields {
		if rest, ok := strings.CutPrefix(dotted, key+"."); ok {
			if below := resolveDotted(value, rest); below != nil {
				return append(morph.Path{}.Field(key), below...)
			}
		}
	}
	return nil
}

// overwrite writes our values, or none, over some fields. The merge patch
// makes us their owner a second time, as an updater, and that entry is then folded into our own.
func (o *operation) overwrite(ctx context.Context, paths []morph.Path) error {
	body, mended := o.outgoing(), any(o.live)
	for _, path := range paths {
		mended = Replaced(mended, path, path.Get(body))
	}
	wanted, _ := mended.(map[string]any)
	if err := o.patch(ctx, mergePatch(o.live, wanted)); err != nil {
		return err
	}
	updater := func(m ownership.Manager) bool { return m == ownership.Manager{Name: o.manager()} }
	return o.moveFields(ctx, ownership.Takeover{Manager: o.manager(), Predecessor: updater})
}
