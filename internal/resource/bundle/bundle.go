package bundle

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/wait"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Spec is what the user wants of a bundle, and how that differs from its state.
type Spec struct {
	Content
	// Action decides which hooks run. Those of an uninstall are the ones in Before, the stored content.
	Action Action
	Before Content
	// Former are the members that have become hooks. No prior state that is passed beside the spec has them.
	Former State
	// Each holds the options for every object. It has no manifest.
	Each   object.Spec
	Policy object.Policy
	// Owner is the bundle's mark, even if it no longer adopts.
	Owner string
	// Wait is nil for no wait.
	Wait *wait.Spec

	// Resend sends unchanged objects too, and Rewait waits for them too.
	Resend, Rewait bool
	// Moved says that the connection may lead to another cluster now.
	Moved bool
	// RefreshSkipped says that the plan could not ask the cluster, and so announced no recreation.
	RefreshSkipped bool
}

// StillFormer returns the former members that the state has after the apply. From the next action on, they are hooks like any other.
func (s Spec) StillFormer() State {
	if s.Action != "" {
		return nil
	}
	return s.Former
}

// webhookPatience allows for the image of a webhook in the same bundle to be pulled.
const webhookPatience = 2 * time.Minute

var advice = object.Advice{
	Exists:  "set adopt = true",
	Replace: "take the object out of yaml for one apply, which deletes it",
	Replan:  `A plan that refreshes the object and names it recreates it, unless deletion_policy is "keep".`,
}

// run is one operation on a bundle.
type run struct {
	Spec
	cluster *session.Cluster
	prior   State
	pairs   map[string]string

	mu    sync.Mutex
	state State
}

func newRun(c *session.Cluster, spec Spec, prior State) *run {
	r := &run{Spec: spec, cluster: c, prior: prior, pairs: prior.pair(spec.Documents, c.Namespace), state: State{}}
	maps.Copy(r.state, prior)
	r.Each.WebhookPatience, r.Each.Advice = webhookPatience, advice
	return r
}

// checkPlaced finds two documents for one object that only the connection's namespace reveals.
func (r *run) checkPlaced() error {
	return checkDistinct(r.Documents, func(d Document) string {
		if member, ok := r.member(d); ok && d.Ref.Name != "" {
			return keyOf(member.Record.Ref, nil)
		}
		d.Ref.Namespace = cmp.Or(d.Ref.Namespace, r.cluster.Namespace)
		return keyOf(d.Ref, d.Manifest)
	})
}

func (r *run) member(document Document) (Member, bool) {
	member, ok := r.prior[r.pairs[document.Key]]
	return member, ok
}

func (r *run) specFor(document Document) object.Spec {
	spec := r.Each
	spec.Manifest, spec.SourceText = document.Manifest, document.SourceText
	member, _ := r.member(document)
	if member.isKept() {
		spec.Advice = keptAdvice(spec.Advice)
	}
	if member.isPatched() {
		spec.Advice.Conflict, spec.Advice.Drift = patchAdvice, patchAdvice
	}
	return spec
}

// needsSending reports whether a document is new, changed or drifted.
func (r *run) needsSending(document Document) bool {
	member, ok := r.member(document)
	if !ok || member.Displaced || len(member.Record.Drift) > 0 || member.Record.Unsettled() != "" {
		return true
	}
	// A Job that has run and removed itself is not run again for a new option, but it is on another cluster.
	if due := !member.Expired || r.Moved; r.Resend && due {
		return true
	}
	was, is := object.WithName(member.manifest, document.Ref), document.Manifest
	return member.Record.Ref.APIVersion != document.Ref.APIVersion || !payload.Equal(was, is) ||
		!payload.Equal(asText(was, member.sourceText), asText(is, document.SourceText))
}

// prefetch spares each later stage its wait for discovery and schemas.
func (r *run) prefetch(ctx context.Context, documents []Document) {
	for _, document := range documents {
		if r.needsSending(document) {
			object.Prefetch(ctx, r.cluster, document.Ref)
		}
	}
}

func asText(manifest, written map[string]any) map[string]any {
	return morph.Respell(manifest, written, func(_ morph.Path, _ any, text string) any { return text })
}

func (r *run) current(key string) Member {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state[key]
}

// move replaces the member under one key by that under another. Either may be "".
func (r *run) move(from, to string, member Member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.state, from)
	if to != "" {
		r.state[to] = member
	}
}

// Refresh reads every member. One that is gone leaves the state, and drift shows in the others' texts.
func Refresh(ctx context.Context, c *session.Cluster, options object.Spec, prior State) (State, error) {
	r := newRun(c, Spec{Each: options}, prior)
	listing := object.PrepareRefresh(ctx, c, prior.records())
	err := each(ctx, c.Width, prior.Keys(), func(key string) error {
		seen, err := listing.Refresh(ctx, c, r.specFor(prior[key].document()), prior[key].Record)
		if retired := seen != nil && seen.Retired; err != nil || retired {
			return err
		}
		if member, stays := prior[key].observed(seen, options.Visibility()); stays {
			r.move(key, key, member)
		} else {
			r.move(key, "", member)
		}
		return nil
	})
	return r.state, err
}

// observed returns the member after a refresh, whose observation is nil if the object is gone.
func (m Member) observed(seen *object.Observation, visibility morph.Visibility) (_ Member, stays bool) {
	if seen != nil {
		m = m.remember(seen.Result).showing(seen.Manifest, visibility)
	}
	if going := seen == nil || seen.Record.Terminating; !going || !m.mayBeGone() {
		return m, seen != nil
	}
	m.Expired, m.Record.Drift, m.Record.Terminating, m.Record.Recreated = true, nil, false, false
	return m.showing(m.manifest, visibility), true
}
