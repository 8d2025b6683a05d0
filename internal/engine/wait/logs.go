package wait

import (
	"context"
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
	// run is the id of the failedRun, and container its key.
	run, container string
	text           string
}

// readLog returns the log of a failed run. If that cannot be had, it keeps one that was read earlier of the same container.
func (r *reader) readLog(ctx context.Context, run failedRun, earlier runLog) runLog {
	if earlier.run == run.runID() && earlier.text != "" {
		return earlier
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	pod := r.inNamespace(podResource, run.pod.getName())
	text, err := pod.LogTail(ctx, run.textAt("name"), run.previous, logLines)
	// The container may have been started again just now.
	if text == "" && !run.previous && run.lastTerminatedState() != nil {
		text, err = pod.LogTail(ctx, run.textAt("name"), true, logLines)
	}
	if err != nil && earlier.container == run.containerKey() {
		text = earlier.text
	}
	return runLog{run.runID(), run.containerKey(), text}
}

// secretsOf returns a redactor for the Secrets that a pod uses, as far as they may be read.
// The awaited object only names them, and a program that fails may well print them.
func (r *reader) secretsOf(ctx context.Context, pod node) *apierror.Redactor {
	sources := slices.DeleteFunc(sourcesOf(pod), func(used configSource) bool { return used.resource != secretResource })
	secrets, _ := r.readSources(ctx, sources, func(whole cluster.Handle) cluster.Handle { return whole })
	redactor := apierror.NewRedactor(morph.NewMask(map[string]any{"apiVersion": "v1", "kind": "Secret"}, nil), nil, nil)
	for _, secret := range secrets {
		redactor.Note(secret)
	}
	return redactor
}

// logSection spares no name, since a password may be one, and keeps the indentation of a stack trace.
func (s snapshot) logSection(log string) string {
	const longest = 300
	var lines []string
	for line := range strings.Lines(s.redactText(log)) {
		// A colour code may have stood in the middle of a value.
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
