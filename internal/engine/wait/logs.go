package wait

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// logLines is how much of a log an error shows.
const logLines = 20

// runLog is the end of one run's log, with its hidden values still in it.
type runLog struct {
	// run is the runID of the failed run, and container is its containerKey.
	run, container string
	text           string
}

// readLog returns the end of a failed run's log. If the log cannot be read, it keeps the text that was read earlier
// from the same container.
func (r *reader) readLog(ctx context.Context, run failedRun, earlier runLog) runLog {
	if earlier.run == run.runID() && earlier.text != "" {
		return earlier
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	pod := r.inNamespace(podResource, run.pod.getName())
	text, err := pod.LogTail(ctx, run.textAt("name"), run.previous, logLines)
	// Try the previous log too, because the container may have been restarted just now.
	if text == "" && !run.previous && run.lastTerminatedState() != nil {
		text, err = pod.LogTail(ctx, run.textAt("name"), true, logLines)
	}
	if err != nil && earlier.container == run.containerKey() {
		text = earlier.text
	}
	return runLog{run.runID(), run.containerKey(), text}
}

// secretsOf returns a redactor for the values of the Secrets that a pod uses, and whether it could read them all. A
// failing program may print those values, and the awaited object holds only the Secrets' names.
func (r *reader) secretsOf(ctx context.Context, pod node) (_ *apierror.Redactor, isComplete bool) {
	sources := slices.DeleteFunc(sourcesOf(pod), func(used configSource) bool { return used.resource != secretResource })
	secrets, failures := r.readSources(ctx, sources, func(whole cluster.Handle) cluster.Handle { return whole })
	redactor := apierror.NewRedactor(morph.NewMask(map[string]any{"apiVersion": "v1", "kind": "Secret"}, nil), nil, nil)
	for _, secret := range secrets {
		redactor.Note(secret)
	}
	return redactor, errors.Join(failures...) == nil
}

// logSection formats the end of a log for an error, and keeps the indentation of a stack trace. Hidden values are
// redacted even where they equal an object's name, because a password may be such a name.
func (s snapshot) logSection(log string) string {
	const longest = 300
	var lines []string
	for line := range strings.Lines(s.redactText(log)) {
		// Redact again after the colour codes are stripped, because a code may have split a hidden value.
		line = strings.TrimRight(s.redactText(stripControlCharacters(line)), " ")
		if line != "" {
			lines = append(lines, truncateText(line, longest))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "The end of its log:\n  " + strings.Join(lines[max(0, len(lines)-logLines):], "\n  ")
}
