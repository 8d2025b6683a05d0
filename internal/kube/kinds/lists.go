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

func keyedBy(keys ...string) List { return List{Keys: keys} }

// lists is keyed by the end of a list's path. A full path begins with the kind's name. The longest match applies.
var lists = map[string]List{
	"metadata.finalizers": {Set: true}, "metadata.ownerReferences": keyedBy("uid"),

	"spec.containers": keyedBy("name"), "spec.initContainers": keyedBy("name"), "spec.ephemeralContainers": keyedBy("name"),
	"spec.volumes": keyedBy("name"), "spec.imagePullSecrets": keyedBy("name"), "spec.resourceClaims": keyedBy("name"), "spec.schedulingGates": keyedBy("name"),
	"spec.evictionResponders": keyedBy("name"), "scheduling.resourceClaims": keyedBy("name"),
	"spec.hostAliases": keyedBy("ip"), "spec.topologySpreadConstraints": keyedBy("topologyKey", "whenUnsatisfiable"),

	"env": keyedBy("name"), "resources.claims": keyedBy("name"), "volumeMounts": keyedBy("mountPath"), "volumeDevices": keyedBy("devicePath"),
	"containers.ports":          keyedBy("containerPort", "protocol"),
	"initContainers.ports":      keyedBy("containerPort", "protocol"),
	"ephemeralContainers.ports": keyedBy("containerPort", "protocol"),

	"Service.spec.ports": keyedBy("port", "protocol"), "ServiceAccount.secrets": keyedBy("name"),
	"webhooks": keyedBy("name"), "matchConditions": keyedBy("name"), "ValidatingAdmissionPolicy.spec.variables": keyedBy("name"), "CSINode.spec.drivers": keyedBy("name"),
	"volumeMounts.bindMountOptions": {Set: true}, "disableResizePreemption": {Set: true},
	"Node.spec.podCIDRs": {Set: true}, "CSIDriver.spec.volumeLifecycleModes": {Set: true}, "spec.validationActions": {Set: true},
}
