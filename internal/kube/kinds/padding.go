package kinds

import (
	"encoding/json"
	"slices"
)

// padding is the values that a typed workload resource writes for unset arguments, and that the server would not
// default again. Each value is JSON, keyed by "parent.field". Removing such a value changes the pod template, which
// restarts the pods.
var padding = map[string]string{
	"spec.automountServiceAccountToken": `true`, "spec.enableServiceLinks": `true`, "spec.shareProcessNamespace": `false`,
	"spec.affinity": `{}`, "spec.dnsConfig": `{}`, "options.value": `""`, "tolerations.operator": `"Equal"`,
	"containers.lifecycle": `{}`, "initContainers.lifecycle": `{}`, "volumeMounts.mountPropagation": `"None"`,

	"securityContext.allowPrivilegeEscalation": `true`, "securityContext.privileged": `false`, "securityContext.capabilities": `{}`,
	"securityContext.readOnlyRootFilesystem": `false`, "securityContext.runAsNonRoot": `false`,

	"configMap.optional": `false`, "configMapRef.optional": `false`, "configMapKeyRef.optional": `false`,
	"secret.optional": `false`, "secretRef.optional": `false`, "secretKeyRef.optional": `false`,
	"resourceFieldRef.divisor": `"1"`, "csi.fsType": `""`, "csi.readOnly": `false`, "azureDisk.fsType": `""`,

	// This is the namespace of a StatefulSet's PVC template, which is immutable.
	"metadata.namespace": `"default"`,
}

// ownPadding is further padding that only one kind has.
var ownPadding = map[Kind]map[string]string{
	StatefulSet:                   {"spec.revisionHistoryLimit": `0`},
	{"", "ReplicationController"}: {"spec.terminationGracePeriodSeconds": `0`},
	{"batch", "CronJob"}:          {"spec.backoffLimit": `6`, "spec.completions": `1`, "spec.manualSelector": `false`, "spec.parallelism": `1`},
}

// typedSets are the lists of a pod spec that a typed workload writes in an order of its own.
var typedSets = []string{"accessModes", "matchLabelKeys", "namespaces", "supplementalGroups", "values"}

// MakesPods reports whether the kind is a Pod, or has a template for them.
func (k Kind) MakesPods() bool { return table[k].podSpec != "" }

// IsPadding reports whether a typed workload writes that value unasked, under key in the object or list named parent.
// An object that holds nothing but padding counts too.
func (k Kind) IsPadding(parent, key string, value any) bool {
	if fields, _ := value.(map[string]any); len(fields) > 0 {
		for name, inner := range fields {
			if !k.IsPadding(key, name, inner) {
				return false
			}
		}
		return true
	}
	text, err := json.Marshal(value)
	return err == nil && slices.Contains([]string{padding[parent+"."+key], ownPadding[k][parent+"."+key]}, string(text))
}

// IsTypedSet reports whether a typed workload writes the lists under that key in an order of its own.
func IsTypedSet(key string) bool { return slices.Contains(typedSets, key) }
