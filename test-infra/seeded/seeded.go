// Package seeded makes the properties of pgregory.net/rapid repeatable.
package seeded

import (
	"flag"
	"log"
	"testing"
)

// Main is the body of a TestMain. It fixes the seed, unless -rapid.seed gives another; 0 explores at random.
func Main(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
