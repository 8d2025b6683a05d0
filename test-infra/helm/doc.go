// Package helm holds the end-to-end tests of the Helm provider. They run it with the real CLIs on a real API server,
// beside the helm program and hashicorp/helm.
package helm
