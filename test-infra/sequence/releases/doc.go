// Package releases takes a helm_release through seeded random sequences with the real CLIs, and checks the safety rules after every apply.
//
// In each step the user edits the values, somebody may change the cluster, and a saved plan is applied. The plan may lack the values,
// the connection or a refresh, and the apply may fail in a hook, be killed or lose its state. To try other seeds:
//
//	make test PACKAGES=./test-infra/sequence/releases TESTFLAGS='-v -timeout 40m -first 100 -seeds 40'
package releases
