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
	s := w.sighting(w.last)
	opening := phrase(w.lookout.subject()+" "+v.headline, s.line(v.cause))
	paragraphs := []string{strings.TrimSpace(strings.TrimSuffix(opening, ".") + ". " + v.advice), s.section("Waiting for", w.outstanding(s))}
	if !v.brief && w.last != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookTimeout)
		defer cancel()
		paragraphs = append(paragraphs, s.surroundings(ctx)...)
	}
	paragraphs = slices.DeleteFunc(paragraphs, func(paragraph string) bool { return paragraph == "" })
	return problem.New(v.summary, "%s", strings.Join(paragraphs, "\n\n")).At(v.attribute).Because(v.err)
}

// outstanding lists the goals that did not hold at the last look, each with what was seen instead.
func (w *waiter) outstanding(s sighting) []string {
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
func (s sighting) surroundings(ctx context.Context) []string {
	// What cannot be read is left out.
	current, _ := s.revision(ctx)
	troubled := slices.DeleteFunc(current.pods, func(pod node) bool { return podTroubles(pod) == nil })
	slices.SortStableFunc(troubled, func(a, b node) int { return gravity(b) - gravity(a) })
	shown := troubled[:min(len(troubled), podsShown)]
	var lines []string
	for _, pod := range shown {
		for _, trouble := range podTroubles(pod) {
			lines = append(lines, pod.name()+": "+trouble)
		}
	}
	if more := len(troubled) - len(shown); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	blocking := s.blocking(ctx)
	for _, pod := range blocking[:min(len(blocking), podsShown)] {
		lines = append(lines, pod.name()+": is of an earlier revision, and holds up the rollout until it is ready or you delete it")
	}
	warnings := s.warnings(ctx, append([]node{s.node, current.maker}, shown...))
	return []string{s.section("Pods that are not ready", lines), s.section("Latest warning Events", warnings)}
}

// gravity puts the pods that have something to tell before those that are merely slow.
func gravity(pod node) int {
	ailing := func(c container) bool {
		_, ok := c.ailment()
		return ok || c.number("state.terminated.exitCode") != 0
	}
	if slices.ContainsFunc(containersOf(pod), ailing) {
		return 1
	}
	return 0
}

func (s sighting) warnings(ctx context.Context, objects []node) []string {
	var events []node
	asked := map[string]bool{"": true}
	for _, object := range objects {
		if !asked[object.uid()] {
			asked[object.uid()] = true
			events = append(events, s.lookout.events(ctx, object)...)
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
func (s sighting) section(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	text := heading + ":"
	for _, line := range lines {
		text += "\n  " + s.line(line)
	}
	return text
}
