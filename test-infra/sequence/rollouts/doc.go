// Package rollouts takes a bundle with on_failure, restart_on_config_change and a wait rule, and a kubernetes_cleanup beside it,
// through seeded random sequences with the real CLIs. It checks after every apply what has vanished, restarted and been restored.
//
// In each step the user edits the bundle, somebody may change the cluster, and a saved plan is applied. The apply may fail
// in a write or in its wait, or lose its state. To try other seeds:
//
//	make test PACKAGES=./test-infra/sequence/rollouts TESTFLAGS='-v -first 100 -seeds 40'
package rollouts
