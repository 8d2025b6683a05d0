// Package sequence holds a test that takes a resource through seeded random sequences on a real
// API server, and checks the safety rules after every run of Terraform.
//
// The user edits, mistypes, replaces and destroys. Meanwhile a controller pads lists, an autoscaler
// scales, people edit by hand or recreate the object, a finalizer holds it, admission denies and
// mutates, and requests fail. The test calls the handlers in process, in Terraform's order, and
// package oracle checks each answer.
//
// A bundle's author also adds objects, drops them and empties the text. Its first apply, updates,
// replacements and destroys are refused or interrupted half-way, and then retried, undone or destroyed.
//
// A sequence is a shuffled deck of all the steps that suit its kinds, so one seed takes every step.
// A failure prints the steps so far and the command that replays them. To try fresh seeds for a while:
//
//	go test ./test-infra/sequence -timeout 40m -sequence.duration 30m
//
// -sequence.seed chooses other sequences, -sequence.rounds longer ones, and -sequence.only
// narrows the deck to the named steps.
package sequence
