package kinds

import "strings"

// List says how the items of a list are told apart. The zero List has no merge keys, and is replaced whole.
type List struct {
	Keys []string
	// Set says that the items are their own keys.
	Set bool
}

// KeyDefaults are the values, as JSON, that the server gives a merge key which an item leaves out.
var KeyDefaults = map[string]string{"protocol": `"TCP"`}

// List returns how the list under those keys, list indexes left out, merges. Of a custom kind only the metadata is known.
func (k Kind) List(keys []string) List {
	if inOwnMetadata := len(keys) == 2 && keys[0] == "metadata"; !k.BuiltIn() && !inOwnMetadata {
		return List{}
	}
	path := append([]string{k.Name}, keys...)
	for from := range path {
		if list, listed := lists[strings.Join(path[from:], ".")]; listed {
			return list
		}
	}
	return List{}
}

func by(keys ...string) List { return List{Keys: keys} }

// lists go by the end of their path, which begins with the kind's name. The longest match counts.
var lists = map[string]List{
	"metadata.finalizers": {Set: true}, "metadata.ownerReferences": by("uid"),

	"spec.containers": by("name"), "spec.initContainers": by("name"), "spec.ephemeralContainers": by("name"),
	"spec.volumes": by("name"), "spec.imagePullSecrets": by("name"), "spec.resourceClaims": by("name"), "spec.schedulingGates": by("name"),
	"spec.evictionResponders": by("name"), "scheduling.resourceClaims": by("name"),
	"spec.hostAliases": by("ip"), "spec.topologySpreadConstraints": by("topologyKey", "whenUnsatisfiable"),

	"env": by("name"), "resources.claims": by("name"), "volumeMounts": by("mountPath"), "volumeDevices": by("devicePath"),
	"containers.ports":          by("containerPort", "protocol"),
	"initContainers.ports":      by("containerPort", "protocol"),
	"ephemeralContainers.ports": by("containerPort", "protocol"),

	"Service.spec.ports": by("port", "protocol"), "ServiceAccount.secrets": by("name"),
	"webhooks": by("name"), "matchConditions": by("name"), "ValidatingAdmissionPolicy.spec.variables": by("name"), "CSINode.spec.drivers": by("name"),
	"volumeMounts.bindMountOptions": {Set: true}, "disableResizePreemption": {Set: true},
	"Node.spec.podCIDRs": {Set: true}, "CSIDriver.spec.volumeLifecycleModes": {Set: true}, "spec.validationActions": {Set: true},
}
