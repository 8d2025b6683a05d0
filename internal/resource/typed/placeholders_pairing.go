package typed

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/pairing"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file tells which item of another version of a list a placeholder stands for. All placeholders look alike, and a
// guess could give an item its neighbour's password. So an item stays unpaired unless the answer is sure.

// pairWithLive pairs the stored blocks with the live ones, which may have changed since the refresh.
func pairWithLive(stored, live []any) []int {
	pairs := pairing.New(len(stored), len(live))
	pairs.Pair(func(i, j int) bool { return payload.Equal(stored[i], live[j]) })
	pairs.Pair(func(i, j int) bool {
		name := nameOfBlock(stored[i])
		// Blocks without names are told apart only by their order, which holds while none has been added or removed.
		return name == nameOfBlock(live[j]) && (name != "" || len(stored) == len(live))
	})
	return pairs.To
}

// pairWithState pairs the configured blocks that have a placeholder with the stored ones.
func pairWithState(blocks, stored []any) []int {
	pairs := pairing.New(len(blocks), len(stored))
	pairIfUnique := func(isSame func(block, other any) bool) {
		pairs.Pair(func(i, j int) bool {
			fits := func(other any) bool { return hasPlaceholder(other) && isSame(blocks[i], other) }
			return hasPlaceholder(blocks[i]) && slices.Equal(positionsOf(stored, fits), []int{j})
		})
	}
	pairIfUnique(payload.Equal)
	pairIfUnique(func(block, other any) bool { return nameOfBlock(block) == nameOfBlock(other) })
	if slices.Equal(positionsOf(blocks, hasPlaceholder), positionsOf(stored, hasPlaceholder)) {
		pairs.Pair(func(i, j int) bool { return i == j && isSameBlock(blocks, stored, i) })
	}
	return pairs.To
}

// isSameBlock reports whether the block at a position is the one that was stored there. A container may have a new
// name. An env variable may not, since only its name says what its value is.
func isSameBlock(blocks, stored []any, at int) bool {
	name, oldName := nameOfBlock(blocks[at]), nameOfBlock(stored[at])
	if name == oldName {
		return true
	}
	namesItsValue := len(placeholderPositions(slices.Collect(maps.Values(payload.Object(blocks[at]))))) > 0
	return !namesItsValue && !hasBlockNamed(stored, name) && !hasBlockNamed(blocks, oldName)
}

func nameOfBlock(block any) string { return payload.Text(block, "name") }

func hasBlockNamed(blocks []any, name string) bool {
	return slices.ContainsFunc(blocks, func(block any) bool { return nameOfBlock(block) == name })
}

// pairTextsWithLive maps the position of each placeholder in a stored list of texts to that of its live value.
func pairTextsWithLive(stored, live []any) map[int]int {
	return pairInOrder(stored, live, placeholderPositions(stored), hiddenPositions(stored, live))
}

// pairTextsWithState maps the position of each placeholder in a configured list of texts to that of the stored one.
func pairTextsWithState(texts, stored []any) map[int]int {
	configured, candidates := placeholderPositions(texts), placeholderPositions(stored)
	// If values have taken the places of some placeholders and nothing else has changed, the others have not moved.
	if slices.EqualFunc(texts, stored, func(text, was any) bool { return was == morph.Placeholder || payload.Equal(text, was) }) {
		candidates = configured
	}
	return pairInOrder(texts, stored, configured, candidates)
}

// pairInOrder pairs the first position in one list with the first in the other, and so on. It pairs none if their
// numbers differ, and leaves out a text that now follows another flag.
func pairInOrder(texts, others []any, positions, otherPositions []int) map[int]int {
	pairs := map[int]int{}
	if len(positions) != len(otherPositions) {
		return pairs
	}
	for i, at := range positions {
		if flagBefore(texts, at) == flagBefore(others, otherPositions[i]) {
			pairs[at] = otherPositions[i]
		}
	}
	return pairs
}

// flagBefore returns the flag whose value the text at a position may be, or "".
func flagBefore(texts []any, at int) string {
	if at == 0 {
		return ""
	}
	if flag := payload.Text(texts[at-1]); strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") {
		return flag
	}
	return ""
}

// differsOnlyInHiddenTexts reports whether a live list of texts is the stored one but for its placeholders. A set has
// one placeholder for all its credentials.
func differsOnlyInHiddenTexts(stored, live []any) bool {
	placeholders, hidden := placeholderPositions(stored), hiddenPositions(stored, live)
	hasVisibleTexts := len(live)-len(hidden) == len(stored)-len(placeholders)
	isOrdinary := func(at int) bool { return len(morph.Credentials(payload.Text(live[at]))) == 0 }
	return hasVisibleTexts && (len(hidden) == len(placeholders) || len(hidden) > 0 && !slices.ContainsFunc(hidden, isOrdinary))
}

// hiddenPositions returns the positions of the live texts that the stored list does not show.
func hiddenPositions(stored, live []any) []int {
	pairs := pairing.New(len(stored), len(live))
	isShown := func(i, j int) bool { return stored[i] != morph.Placeholder && payload.Equal(stored[i], live[j]) }
	// A password may equal another argument, so first pair the texts that have kept their places.
	pairs.Pair(func(i, j int) bool { return i == j && isShown(i, j) })
	pairs.Pair(isShown)
	return positionsOf(pairs.From, func(partner int) bool { return partner < 0 })
}

func placeholderPositions(texts []any) []int {
	return positionsOf(texts, func(text any) bool { return text == morph.Placeholder })
}

func positionsOf[T any](items []T, test func(T) bool) []int {
	var positions []int
	for i, item := range items {
		if test(item) {
			positions = append(positions, i)
		}
	}
	return positions
}
