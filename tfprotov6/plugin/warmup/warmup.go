// Package warmup shortens the start of a provider. It is imported for its effect.
//
// At each start the plugin library generates a P-521 key for mutual TLS, and a process's first such key
// computes a table that takes about as long as initialising all other packages. This package has so few
// imports that it is initialised early, and it has the table computed on another core meanwhile.
package warmup

import (
	"crypto/ecdh"
	"crypto/rand"
)

func init() {
	// The key is not used, so neither is its error.
	go func() { _, _ = ecdh.P521().GenerateKey(rand.Reader) }()
}
