package sequence

import (
	"net/http"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
)

const injectedRefusal = "not on this cluster"

// passingFaults are those that the provider must get over by itself.
var passingFaults = map[string]faults.Fault{
	"429":         faults.Status(http.StatusTooManyRequests, "slow down"),
	"500":         faults.Status(http.StatusInternalServerError, "etcdserver: leader changed"),
	"reset":       faults.Reset,
	"lost answer": faults.LoseAnswer,
}

// inject now and then breaks the next run's requests. It reports whether it has all writes refused.
func (w *world) inject() (refusing bool) {
	name := pick(w, "429", "500", "reset", "lost answer", "refusal", "", "", "", "", "", "", "", "", "", "")
	switch name {
	case "":
	case "refusal":
		w.t.Log("inject a refusal of writes")
		w.expectFaultsEverywhere()
		w.proxy.Add(faults.Rule{Method: http.MethodPatch, Except: "dryRun", Fault: faults.Status(http.StatusForbidden, injectedRefusal)})
	default:
		method, after := pick(w, http.MethodPatch, http.MethodPatch, http.MethodDelete, ""), w.random.IntN(2)
		w.t.Logf("inject %s into %q after %d", name, method, after)
		w.proxy.Add(faults.Rule{Method: method, Path: "/namespaces/", After: after, Times: 1, Fault: passingFaults[name]})
	}
	return name == "refusal"
}
