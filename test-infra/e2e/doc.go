// Package e2e holds the tests that drive the real CLIs against a real cluster.
package e2e
