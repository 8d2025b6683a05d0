package wait

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// How much of a large workload an error shows.
const (
	podsShown   = 3
	eventsShown = 5
)

// buildFailureReport turns a waitError into the problem that the user sees, with the unmet goals, the unready pods, the
// Events and the failed container's log.
func (w *waiter) buildFailureReport(ctx context.Context, v waitError) error {
	ctx = context.WithoutCancel(ctx)
	s := w.reader.snapshotFromWatches(ctx, w.last)
	var failure, surroundings []string
	if !v.brief && w.last != nil {
		if w.final != nil {
			s = *w.final
		} else {
			s = w.reader.snapshotFromLists(ctx, w.last, true)
		}
		s.history = w.history.withContainers(s)
		run, found := s.findFailedRun(v.fault)
		if found {
			var canRedact bool
			s.secrets, canRedact = w.reader.secretsOf(ctx, run.pod)
			log := "Its log is not shown, because the pod's Secrets could not be read to redact it. See it with kubectl logs."
			if canRedact {
				log = s.logSection(w.reader.readLog(ctx, run, w.lastLog).text)
			}
			failure = []string{s.formatSection("The container that failed", []string{s.failedRunText(run)}), log}
		}
		surroundings = s.describePodsAndEvents()
	}
	opening := joinWithColons(w.reader.handle.Ref.String()+" "+v.headline, s.formatLine(v.cause))
	opening = strings.TrimSpace(strings.TrimSuffix(opening, ".") + ". " + v.advice)
	paragraphs := slices.Concat([]string{opening}, failure, []string{s.formatSection("Waiting for", w.describeUnmetGoals(s))}, surroundings)
	paragraphs = slices.DeleteFunc(paragraphs, func(paragraph string) bool { return paragraph == "" })
	return problem.New(v.summary, "%s", strings.Join(paragraphs, "\n\n")).At(v.attribute).Because(v.err)
}

// describeUnmetGoals lists the goals that the last snapshot did not meet, each with what was observed instead.
func (w *waiter) describeUnmetGoals(s snapshot) []string {
	var lines []string
	for i, g := range w.spec.goals {
		switch last := w.progress[i]; {
		case last.reached:
		case last.seen == "":
			lines = append(lines, g.describeGoal(s))
		default:
			lines = append(lines, g.describeGoal(s)+"; last seen: "+last.seen)
		}
	}
	return lines
}

// describePodsAndEvents describes the pods that are not ready, and the latest warnings about them and the object.
func (s snapshot) describePodsAndEvents() []string {
	current := s.currentRevision()
	troubled := slices.DeleteFunc(current.pods, func(pod node) bool { return s.explainUnreadyPod(pod) == nil })
	slices.SortStableFunc(troubled, func(a, b node) int { return reportPriority(b) - reportPriority(a) })
	shown := troubled[:min(len(troubled), podsShown)]
	var lines []string
	for _, pod := range shown {
		for _, trouble := range s.explainUnreadyPod(pod) {
			lines = append(lines, pod.getName()+": "+trouble)
		}
	}
	if more := len(troubled) - len(shown); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	blocking := s.findBlockingPods()
	for _, pod := range blocking[:min(len(blocking), podsShown)] {
		lines = append(lines, pod.getName()+": is of an earlier revision, and holds up the rollout until it is ready or you delete it")
	}
	warnings := s.describeWarningEvents(append([]node{s.node, current.podOwner}, shown...))
	return []string{s.formatSection("Pods that are not ready", lines), s.formatSection("Latest warning Events", warnings)}
}

// reportPriority is higher for a pod with a failing container than for a pod that is only slow, so that the report
// shows failing pods first.
func reportPriority(pod node) int {
	faulty := func(c container) bool {
		_, heldBack := waitingReasons[c.waitingReason()]
		return heldBack || c.failedByItself()
	}
	if slices.ContainsFunc(containersOf(pod), faulty) {
		return 1
	}
	return 0
}

// describeWarningEvents returns one line for each of the latest Warning Events about the objects, newest first.
func (s snapshot) describeWarningEvents(objects []node) []string {
	var events []node
	asked := map[string]bool{"": true}
	for _, object := range objects {
		if !asked[object.getUID()] {
			asked[object.getUID()] = true
			events = append(events, s.eventsOf(object)...)
		}
	}
	slices.SortStableFunc(events, byOccurrence)
	var lines []string
	for _, event := range slices.Backward(events) {
		// Show only one FailedCreate Event for each object. The controller's retries differ only in the generated pod
		// names.
		about := event.textAt("involvedObject.kind") + " " + event.textAt("involvedObject.name")
		sameAs := about + ": " + event.textAt("reason")
		repeated := hasReason("FailedCreate")(event) && slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, sameAs) })
		if event.textAt("type") == "Warning" && !repeated && len(lines) < eventsShown {
			lines = append(lines, about+": "+eventText(event))
		}
	}
	return lines
}

// formatSection returns a heading with indented lines. Terraform and OpenTofu do not wrap indented lines.
func (s snapshot) formatSection(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	text := heading + ":"
	for _, line := range lines {
		text += "\n  " + s.formatLine(line)
	}
	return text
}
