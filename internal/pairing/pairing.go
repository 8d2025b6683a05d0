// Package pairing pairs the items of two lists, one test after another. It is pure.
package pairing

import "slices"

// Pairs are the items that are paired so far.
type Pairs struct {
	// To has for each item of the first list the position of its partner in the second, or -1. From is the reverse.
	To, From []int
}

// New returns the pairs of two lists of those lengths, with no item paired yet.
func New(first, second int) Pairs {
	return Pairs{slices.Repeat([]int{-1}, first), slices.Repeat([]int{-1}, second)}
}

// Pair gives each item that has no partner yet the first free one for which the test holds.
func (p Pairs) Pair(belong func(i, j int) bool) {
	for i := range p.To {
		for j := 0; p.To[i] < 0 && j < len(p.From); j++ {
			if p.From[j] < 0 && belong(i, j) {
				p.To[i], p.From[j] = j, i
			}
		}
	}
}

// PairBest gives each item that has no partner yet the free one with the highest score, if that is above zero.
func (p Pairs) PairBest(score func(i, j int) int) {
	for i := range p.To {
		best, highest := -1, 0
		for j := 0; p.To[i] < 0 && j < len(p.From); j++ {
			if p.From[j] >= 0 {
				continue
			}
			if points := score(i, j); points > highest {
				best, highest = j, points
			}
		}
		if best >= 0 {
			p.To[i], p.From[best] = best, i
		}
	}
}
