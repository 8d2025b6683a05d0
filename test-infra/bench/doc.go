// Package bench times whole CLI runs beside hashicorp/kubernetes and alekc/kubectl. Run it with `make bench`.
package bench
