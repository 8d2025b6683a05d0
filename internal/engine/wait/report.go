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

// report words a verdict, with all that is known of the object.
func (w *waiter) report(ctx context.Context, v verdict) error {
	ctx = context.WithoutCancel(ctx)
	s := w.reader.watched(ctx, w.last)
	var failure, surroundings []string
	if !v.brief && w.last != nil {
		if w.final != nil {
			s = *w.final
		} else {
			s = w.reader.fresh(ctx, w.last, true)
		}
		s.history = w.history.withContainers(s)
		run, found := s.blame(v.fault)
		if found {
			s.secrets = w.reader.secretsOf(ctx, run.pod)
			log := w.reader.readLog(ctx, run, w.lastLog)
			failure = []string{s.section("The container that failed", []string{s.failedRunText(run)}), s.logSection(log.text)}
		}
		surroundings = s.surroundings()
	}
	opening := phrase(w.reader.handle.Ref.String()+" "+v.headline, s.line(v.cause))
	opening = strings.TrimSpace(strings.TrimSuffix(opening, ".") + ". " + v.advice)
	paragraphs := slices.Concat([]string{opening}, failure, []string{s.section("Waiting for", w.outstanding(s))}, surroundings)
	paragraphs = slices.DeleteFunc(paragraphs, func(paragraph string) bool { return paragraph == "" })
	return problem.New(v.summary, "%s", strings.Join(paragraphs, "\n\n")).At(v.attribute).Because(v.err)
}

// outstanding lists the goals that did not hold at the last look, each with what was seen instead.
func (w *waiter) outstanding(s snapshot) []string {
	var lines []string
	for i, g := range w.spec.goals {
		switch last := w.progress[i]; {
		case last.reached:
		case last.seen == "":
			lines = append(lines, g.describe(s))
		default:
			lines = append(lines, g.describe(s)+"; last seen: "+last.seen)
		}
	}
	return lines
}

// surroundings describes the pods that are not ready, and the latest warnings about them and the object.
func (s snapshot) surroundings() []string {
	current := s.revision()
	troubled := slices.DeleteFunc(current.pods, func(pod node) bool { return s.podTroubles(pod) == nil })
	slices.SortStableFunc(troubled, func(a, b node) int { return urgency(b) - urgency(a) })
	shown := troubled[:min(len(troubled), podsShown)]
	var lines []string
	for _, pod := range shown {
		for _, trouble := range s.podTroubles(pod) {
			lines = append(lines, pod.name()+": "+trouble)
		}
	}
	if more := len(troubled) - len(shown); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	blocking := s.blocking()
	for _, pod := range blocking[:min(len(blocking), podsShown)] {
		lines = append(lines, pod.name()+": is of an earlier revision, and holds up the rollout until it is ready or you delete it")
	}
	warnings := s.warnings(append([]node{s.node, current.maker}, shown...))
	return []string{s.section("Pods that are not ready", lines), s.section("Latest warning Events", warnings)}
}

// urgency puts the pods that have something to tell before those that are merely slow.
func urgency(pod node) int {
	faulty := func(c container) bool {
		_, heldBack := waitingReasons[c.waitingReason()]
		return heldBack || c.failedByItself()
	}
	if slices.ContainsFunc(containersOf(pod), faulty) {
		return 1
	}
	return 0
}

func (s snapshot) warnings(objects []node) []string {
	var events []node
	asked := map[string]bool{"": true}
	for _, object := range objects {
		if !asked[object.uid()] {
			asked[object.uid()] = true
			events = append(events, s.eventsOf(object)...)
		}
	}
	slices.SortStableFunc(events, byOccurrence)
	var lines []string
	for _, event := range slices.Backward(events) {
		// A controller's retries differ only in the names that it made up.
		about := event.text("involvedObject.kind") + " " + event.text("involvedObject.name")
		sameAs := about + ": " + event.text("reason")
		repeated := hasReason("FailedCreate")(event) && slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, sameAs) })
		if event.text("type") == "Warning" && !repeated && len(lines) < eventsShown {
			lines = append(lines, about+": "+eventText(event))
		}
	}
	return lines
}

// section indents its lines, which keeps the CLIs from wrapping them.
func (s snapshot) section(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	text := heading + ":"
	for _, line := range lines {
		text += "\n  " + s.line(line)
	}
	return text
}
