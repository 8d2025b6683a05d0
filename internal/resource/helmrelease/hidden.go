package helmrelease

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// A chart puts a value wherever it likes, so a release's secrets are found by value. A refresh gets no write-only
// value from Terraform. It reads them from the record, at the paths that the record's note lists.

// shortestGuess is the least length of a value that is hidden by value although the user has not said so. A shorter one is part of too many others.
const shortestGuess = 6

// sensitivePlaceholder is what hashicorp/helm shows in metadata.values for a value of set_sensitive.
const sensitivePlaceholder = "(sensitive value)"

// asTree returns Helm's values as a tree of package payload.
func asTree(values map[string]any) map[string]any {
	// Values that were read from YAML or JSON always marshal.
	text, _ := json.Marshal(values)
	tree, _ := payload.Parse(text)
	return payload.Object(tree)
}

// textsAt returns the strings and numbers at some paths that have at least a length. A boolean gives nothing away by value.
func textsAt(tree map[string]any, paths []morph.Path, shortest int) []string {
	var texts []string
	for _, path := range paths {
		if text := payload.Text(path.Get(tree)); len(text) >= shortest {
			texts = append(texts, text)
		}
	}
	return texts
}

// replaceHidden returns values with each one replaced that is named like a credential, or that the visibility hides.
func replaceHidden(tree map[string]any, visibility morph.Visibility, with func(path morph.Path, value any) any) map[string]any {
	wrapped := map[string]any{"values": tree}
	replaced := visibility.Mask(wrapped).Replace(wrapped, nil, func(path morph.Path, value any) any { return with(path[1:], value) })
	return payload.Object(replaced, "values")
}

func credentialsIn(tree map[string]any) []string {
	var found []string
	replaceHidden(tree, morph.Visibility{}, func(_ morph.Path, value any) any {
		text := payload.Text(value)
		// A configuration file is hidden by its path. Only the credentials in it are also searched for elsewhere.
		if inside := morph.Credentials(text); len(inside) > 0 {
			found = append(found, inside...)
		} else {
			found = append(found, text)
		}
		return value
	})
	return slices.DeleteFunc(found, func(text string) bool { return len(text) < shortestGuess })
}

// hiddenValues returns what a revision must not show: its sensitive and write-only values, and the credentials among its values and in its Secrets.
func hiddenValues(values map[string]any, note recordNote, content change.Content) []string {
	tree := asTree(values)
	hidden := slices.Concat(textsAt(tree, slices.Concat(note.Hidden, note.WriteOnly), 1), credentialsIn(tree))
	for _, desired := range content.All() {
		if desired.Ref.GroupKind() == kinds.Secret {
			hidden = append(hidden, credentialsIn(secretData(desired.Manifest))...)
		}
	}
	return hidden
}

// secretData returns a Secret's values as text.
func secretData(manifest map[string]any) map[string]any {
	body, _ := morph.Body(manifest, nil)
	data := map[string]any{}
	for key, encoded := range payload.Object(body, "data") {
		if text, err := base64.StdEncoding.DecodeString(payload.Text(encoded)); err == nil {
			data[key] = string(text)
		}
	}
	return data
}

// inferNote returns the note for another program's record. A value that the stored arguments don't explain may be write-only,
// or have been given to the helm program or before an import. Nothing tells that it is no secret.
func (r *release) inferNote(foreign *record) recordNote {
	// The stored arguments were valid when they were applied.
	stored, _ := r.Library.MergeValues(r.prior.Inputs)
	known, recorded := asTree(stored.Stored), asTree(foreign.values())
	note := recordNote{Hidden: chart.Leaves(stored.Sensitive), Inferred: true}
	for _, path := range chart.Leaves(recorded) {
		if path.Get(recorded) == path.Get(known) {
			continue
		}
		if r.prior.WriteOnlyRevision > 0 {
			note.WriteOnly = append(note.WriteOnly, path)
		} else if len(payload.Text(path.Get(recorded))) >= shortestGuess {
			note.Hidden = append(note.Hidden, path)
		}
	}
	return note
}

// shownValues returns metadata.values.
func shownValues(read *revision, a Arguments, hidden []string) string {
	if a.WriteOnlyRevision > 0 || len(read.note.WriteOnly) > 0 {
		return "{}"
	}
	tree := replaceHidden(asTree(read.values()), morph.Visibility{Values: hidden}, func(morph.Path, any) any { return morph.HiddenValue })
	for _, path := range read.note.Hidden {
		if path.Get(tree) != nil {
			tree = payload.Object(path.Set(tree, sensitivePlaceholder))
		}
	}
	if tree == nil {
		return "{}"
	}
	// A tree without unknowns always marshals.
	text, _ := json.Marshal(tree)
	return string(text)
}

// singleQuoting escapes a value as the errors of values.schema.json do.
var singleQuoting = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// redact returns a text without the values. A line that has one in another spelling, such as base64, goes whole.
func redact(text string, values []string) string {
	values = slices.Concat(values, morph.Credentials(text))
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs, fragments []string
	for _, value := range values {
		if strings.TrimSpace(value) != "" {
			pairs, fragments = append(pairs, value, "\x00"), append(fragments, value, singleQuoting.Replace(value))
		}
		for line := range strings.Lines(value) {
			if trimmed := strings.TrimSpace(line); len(trimmed) >= shortestGuess {
				fragments = append(fragments, trimmed)
			}
		}
	}
	// The placeholder comes last, so that no value is found in it.
	lines := strings.Split(strings.NewReplacer(pairs...).Replace(text), "\n")
	tree := make([]any, len(lines))
	for i, line := range lines {
		tree[i] = line
	}
	mask := morph.Visibility{Values: fragments}.NamedMask(map[string]any{"lines": tree})
	for i := range lines {
		if mask.Hides(morph.PathOf("lines").Item(i)) {
			lines[i] = "\x00"
		}
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\x00", morph.HiddenValue)
}

// explainRendering words a chart's failure without the hidden values. Any other error stays as it is.
func explainRendering(err error, a Arguments, hidden []string) error {
	refusal, isRefusal := errors.AsType[*chart.RenderError](err)
	if !isRefusal {
		return err
	}
	return problem.New("The chart cannot be rendered", "The chart %s, for the release %s/%s: %s",
		a.Source, a.Namespace, a.Name, strings.TrimSpace(redact(refusal.Error(), hidden))).Because(&chart.RenderError{
		Cause: errors.New("the chart failed"), RestsOnCluster: refusal.RestsOnCluster,
	})
}

// ListedSecrets returns the values that the arguments themselves say to hide. The write-only ones are left out, since they may differ between two plans.
func ListedSecrets(library chart.Library, a Arguments) []string {
	// The plan reports values that cannot be read.
	given, _ := library.MergeValues(chart.Inputs{Sensitive: a.Sensitive})
	return append(textsAt(asTree(given.Sensitive), chart.Leaves(given.Sensitive), 1), a.SensitiveValues...)
}
