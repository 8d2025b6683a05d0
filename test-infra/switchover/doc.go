// Package switchover holds the end-to-end tests of the kubemorph program. They run it as a user would,
// with the real CLIs, a real API server and the original providers in the home folder's mirror.
package switchover
