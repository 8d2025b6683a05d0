package payload

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNFCComposesKeysAndTextAndLeavesItsArgument(t *testing.T) {
	tree := func(word string) any { return map[string]any{word: []any{word, nil, true, Unknown{}}, "plain": "a"} }
	decomposed := tree("cafe\u0301")

	assert.Equal(t, tree("caf\u00e9"), NFC(decomposed))
	assert.Equal(t, tree("cafe\u0301"), decomposed)
}

func TestOfTwoSpellingsOfAKeyTheComposedOneWins(t *testing.T) {
	// One of the others sorts before it, and one after.
	assert.Equal(t, map[string]any{"\u00c5": "composed"}, NFC(map[string]any{"A\u030a": "ring", "\u00c5": "composed", "\u212b": "angstrom"}))
}
