package query

import (
	"path"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// IsOwned reports whether a controller owns an object, or the cluster has made it for itself.
func IsOwned(live map[string]any) bool {
	return hasController(live) || hasSystemMarker(live) || hasReservedName(live) || isWrittenByControlPlane(live)
}

// hasController reports whether an ownerReference has controller set. Other owners only tie the object's deletion to
// their own.
func hasController(live map[string]any) bool {
	return slices.ContainsFunc(payload.List(live, "metadata", "ownerReferences"), func(owner any) bool { return payload.At(owner, "controller") == true })
}

// systemMarkers are the labels and annotations by which the cluster knows its own objects, each with its value or "" for any.
var systemMarkers = []struct{ among, key, value string }{
	{"labels", "kubernetes.io/bootstrapping", "rbac-defaults"},
	{"labels", "kube-aggregator.kubernetes.io/automanaged", ""},
	{"labels", "addonmanager.kubernetes.io/mode", ""},
	{"labels", "endpoints.kubernetes.io/managed-by", ""},
	{"labels", "ipaddress.kubernetes.io/managed-by", ""},
	{"annotations", "apf.kubernetes.io/autoupdate-spec", "true"},
	{"annotations", "pv.kubernetes.io/provisioned-by", ""},
	{"annotations", "kubernetes.io/config.mirror", ""},
}

func hasSystemMarker(live map[string]any) bool {
	for _, mark := range systemMarkers {
		value, isSet := morph.PathOf("metadata", mark.among, mark.key).Get(live).(string)
		if isSet && slices.Contains([]string{"", value}, mark.value) {
			return true
		}
	}
	return false
}

// reserved has namespace/name patterns for the objects that belong to the cluster, even after a person has edited them.
var reserved = map[kinds.Kind][]string{
	kinds.Namespace: {"/default", "/kube-system", "/kube-public", "/kube-node-lease"},
	kinds.Service:   {"default/kubernetes"},
	kinds.ConfigMap: {"*/kube-root-ca.crt"},
	{Name: "Event"}: {"*/*"},
	{Name: "Node"}:  {"/*"},
	serviceAccount:  {"*/default"},

	{Group: "coordination.k8s.io", Name: "Lease"}:       {"*/*"},
	{Group: "events.k8s.io", Name: "Event"}:             {"*/*"},
	{Group: "scheduling.k8s.io", Name: "PriorityClass"}: {"/system-*"},
}

var serviceAccount = kinds.Kind{Name: "ServiceAccount"}

// controllerAccounts are the patterns for the accounts of kube-controller-manager's controllers.
var controllerAccounts = []string{
	"kube-system/*-controller", "kube-system/*-garbage-collector", "kube-system/*-cleaner", "kube-system/*-publisher",
	"kube-system/bootstrap-signer", "kube-system/horizontal-pod-autoscaler", "kube-system/persistent-volume-binder",
}

func hasReservedName(live map[string]any) bool {
	patterns := reserved[kinds.Of(live)]
	// Match the controllers' ServiceAccounts only if there are no managedFields. An add-on's ServiceAccount may have a
	// similar name, but has labels or annotations, and so a field manager.
	if kinds.Of(live) == serviceAccount && len(payload.List(live, "metadata", "managedFields")) == 0 {
		patterns = slices.Concat(patterns, controllerAccounts)
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// The patterns are well formed.
		matches, _ := path.Match(pattern, payload.Meta(live, "namespace")+"/"+payload.Meta(live, "name"))
		return matches
	})
}

// controlPlane are the field managers of Kubernetes' own programs, and of the installer that keeps their settings.
var controlPlane = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kubeadm"}

// isWrittenByControlPlane reports whether only the control plane's field managers wrote the object. Writes to the
// status are ignored.
func isWrittenByControlPlane(live map[string]any) bool {
	written := false
	for _, entry := range payload.List(live, "metadata", "managedFields") {
		switch {
		case payload.Text(entry, "subresource") == "status":
		case slices.Contains(controlPlane, payload.Text(entry, "manager")):
			written = true
		default:
			return false
		}
	}
	return written
}
