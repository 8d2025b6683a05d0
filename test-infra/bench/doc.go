// Package bench times whole CLI runs of the three providers beside those that they replace. Run it with `make bench`.
package bench
