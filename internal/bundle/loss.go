package bundle

import (
	"github.com/kubemorph/terraform-provider-kubernetes/internal/lifecycle"
)

// Deletions returns the deletes of the members that the documents no longer have. A destroy has no documents.
func (s Spec) Deletions(prior State, why lifecycle.Why) []lifecycle.Deletion {
	leaving := prior.leaving(prior.pair(s.Documents, ""))
	var all []lifecycle.Deletion
	for _, key := range leaving.keys() {
		all = append(all, s.deletion(leaving[key], why))
	}
	return all
}

func (s Spec) deletion(member Member, why lifecycle.Why) lifecycle.Deletion {
	return lifecycle.Deletion{Record: member.Record, Why: why, Policy: s.Policy, Owner: s.Owner, Sensitive: s.Each.Sensitive}
}
