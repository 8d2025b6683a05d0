// Package kubectl tests the kubectl provider with the real CLIs, and with alekc/kubectl as an oracle.
package kubectl
