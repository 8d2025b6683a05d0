// Package helmrelease turns the arguments of helm_release into desired objects for the change set, and keeps Helm's record of them.
//
// Helm's records in the cluster are the inventory. Each is written before its objects are, so a killed run leaves a trace,
// and the helm program can go on from any of them. The state has no manifest. It names, for each object, the revision that was applied.
//
// A chart is rendered only when an input has changed. Otherwise the record's text is the truth, and drift is judged and corrected by it.
//
//	refresh.go, plan.go, apply.go, uninstall.go   the four things that Terraform asks for
//	record.go, history.go                         Helm's records
//	members.go                                    the objects that the records and the state tell of
//	revision.go, values.go                        a new revision
//	predict.go                                    what a plan can promise of it
//	hidden.go                                     what must not be printed
package helmrelease
