// Package check tries the steps of a change set, finds the dependents of each deleted object, and refuses or announces the delete.
//
// It is the home of three safety rules. A plan names all that its apply may delete. Data is never lost as a side effect.
// An old object goes only when the new one is known to be acceptable.
//
// A resource type calls [Planner] in its plan, and package run calls the same checks again during the apply.
// The decisions are pure functions, apart from the requests that gather their facts.
package check
