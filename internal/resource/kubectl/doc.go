// Package kubectl is what the provider that stands in for alekc/kubectl and gavinbunney/kubectl has of its own:
// kubectl_manifest's arguments as a request for the engine, and the texts, keys and digests that must be exactly those providers'.
//
// Users put those texts and keys into for_each, where one differing character destroys an object.
// The two providers are called the peers here.
package kubectl

// Major is the major version of the peer that is stood in for.
type Major int

// The major versions.
const (
	// Gavinbunney is gavinbunney/kubectl, which has no later version.
	Gavinbunney Major = 1
	Alekc2      Major = 2
	Alekc3      Major = 3
)
