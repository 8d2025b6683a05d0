package bundle

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Action is what Helm would call an apply, and so decides which hooks run. It is stored.
// It is empty for an apply that only mends drift or changes options, and for a bundle without hooks.
type Action string

// The actions.
const (
	Install   Action = "install"
	Upgrade   Action = "upgrade"
	Uninstall Action = "uninstall"
)

func (a Action) events() []event {
	return map[Action][]event{Install: {preInstall, postInstall}, Upgrade: {preUpgrade, postUpgrade}, Uninstall: {preDelete, postDelete}}[a]
}

// ActionFor compares the stored content with the wanted one. Unfinished is the action of the last apply, if that failed.
func ActionFor(before, after Content, unfinished Action) Action {
	if len(before.Hooks)+len(after.Hooks) == 0 {
		return ""
	}
	was, is := before.released(), after.released()
	switch {
	case len(was) == 0 && len(is) == 0:
		return ""
	case len(is) == 0:
		return Uninstall
	case len(was) == 0, unfinished == Install:
		return Install
	case !maps.EqualFunc(was, is, payload.Equal):
		return Upgrade
	}
	return unfinished
}

// released returns what is sent for each object, whatever helm_hooks says. Hooks that never run are left out, since tests often have random names.
func (c Content) released() map[string]any {
	bodies := map[string]any{}
	for _, document := range c.All() {
		hook, isHook := hookOf(document)
		if !isHook || hook.canRun() {
			bodies[hook.label()], _ = morph.Body(asText(document.Manifest, document.SourceText), nil)
		}
	}
	return bodies
}

// possibleActions returns the spec's action, and then those that it may turn out to be once the cluster has been looked at.
func (s Spec) possibleActions() []Action {
	switch mayBeElsewhere := s.Moved || s.RefreshSkipped; {
	case s.Action == Install && s.Each.AdoptionID != "":
		return []Action{Install, Upgrade}
	case mayBeElsewhere && s.Action != Install && s.Action != Uninstall:
		return []Action{s.Action, Install}
	}
	return []Action{s.Action}
}

// finding is what the cluster has of one ordinary object.
type finding struct {
	// present is false too for one that a failed install or a replacement has left to this bundle.
	present bool
	differs bool
	// lasting is one that outlives an uninstall or precedes an install, and so is no sign of a live release.
	lasting bool
}

// actionOn returns the action for objects that the state does not know.
func actionOn(findings []finding) Action {
	telling := slices.DeleteFunc(slices.Clone(findings), func(f finding) bool { return f.lasting })
	isLive := slices.ContainsFunc(telling, func(f finding) bool { return f.present })
	if len(telling) == 0 {
		isLive = len(findings) > 0 && !slices.ContainsFunc(findings, func(f finding) bool { return !f.present })
	}
	switch {
	case !isLive:
		return Install
	case slices.ContainsFunc(findings, func(f finding) bool { return !f.present || f.differs }):
		return Upgrade
	}
	return ""
}

// Resolve returns the spec's action in the light of the cluster.
// A release that is adopted is installed already, and on another cluster a bundle may not be.
func Resolve(ctx context.Context, c *session.Cluster, spec Spec, prior State) (Action, error) {
	if len(spec.possibleActions()) == 1 || !slices.ContainsFunc(spec.Hooks, Hook.canRun) {
		return spec.Action, nil
	}
	r := newRun(c, spec, prior)
	var (
		mu       sync.Mutex
		findings []finding
	)
	err := each(ctx, r.cluster.Width, spec.Documents, func(document Document) error {
		found, err := r.find(ctx, document)
		mu.Lock()
		defer mu.Unlock()
		findings = append(findings, found)
		return err
	})
	if found := actionOn(findings); err == nil && (found == Install || spec.Action == Install) {
		return found, nil
	}
	return spec.Action, err
}

func (r *run) find(ctx context.Context, document Document) (finding, error) {
	found := finding{lasting: document.Ref.GroupKind().HoldsData() || isKept(document.Manifest)}
	if _, madeHere := r.member(document); madeHere && r.Action == Install {
		return found, nil
	}
	seen, err := r.look(ctx, document)
	if seen != nil {
		_, isHook := annotation(seen.Live, hookAnnotation)
		found.present = !isHook && !seen.Record.Released() && !seen.Record.Terminating
		found.lasting = found.lasting || isKept(seen.Live)
		// An adoption that failed leaves only its mark, and its last hooks may not have run.
		found.differs = len(seen.Record.Drift) > 0 || seen.Record.AdoptionID != ""
	}
	return found, err
}

// look reads the object that has a document's name, whoever made it. It returns nil if there is none.
func (r *run) look(ctx context.Context, document Document) (*object.Observation, error) {
	if document.Ref.Name == "" {
		return nil, nil
	}
	seen, err := object.Refresh(ctx, r.cluster, r.specFor(document), object.Record{Ref: document.Ref})
	if seen == nil || seen.Retired {
		return nil, err
	}
	return seen, nil
}
