package kinds

import (
	"maps"
	"slices"
)

// Listed opens the table to the tests that need morph, which imports this package.
func Listed() []Kind { return slices.Collect(maps.Keys(table)) }
