// Package sequence holds a test that takes kubernetes_manifest through seeded random
// sequences of edits, unknowns, drift, deletions and faults, on a real API server.
//
// It calls the handlers in process, as Terraform would, and package oracle checks each answer.
// -sequence.seed chooses other sequences, and -sequence.steps longer ones.
package sequence
