// Package headstart begins, on another core, the slowest step of the plugin handshake while the other packages initialise.
//
// The handshake's certificates use the curve P-521, whose first use builds a table for about 10 ms, and a CLI command
// starts the provider up to four times. Go initialises this package early because it imports so little: keep it that way.
package headstart

import "crypto/ecdh"

func init() {
	go func() {
		scalar := make([]byte, 66)
		scalar[65] = 1
		// The key is thrown away. If making it fails, the handshake builds the table itself.
		_, _ = ecdh.P521().NewPrivateKey(scalar)
	}()
}
