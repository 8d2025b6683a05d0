// Package lifecycle takes one object through its life: check, create or adopt,
// update, refresh and delete. Every resource of the provider goes through it.
//
// Its errors and warnings are problems that begin with the object, and that hold no hidden value.
package lifecycle
