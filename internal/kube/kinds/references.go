package kinds

import "slices"

// ConfigMap is the kind of that name.
var ConfigMap = Kind{Name: "ConfigMap"}

// ConfigReference is a field of a pod's spec that names a ConfigMap or a Secret whose data the containers read.
type ConfigReference struct {
	Kind Kind
	// Path leads from the pod's spec to the name, with [*] for every item.
	Path string
}

// ConfigReferences returns all such fields.
func ConfigReferences() []ConfigReference {
	references := []ConfigReference{
		{ConfigMap, "volumes[*].configMap.name"}, {ConfigMap, "volumes[*].projected.sources[*].configMap.name"},
		{Secret, "volumes[*].secret.secretName"}, {Secret, "volumes[*].projected.sources[*].secret.name"},
	}
	for _, list := range []string{"containers[*]", "initContainers[*]"} {
		references = append(references,
			ConfigReference{ConfigMap, list + ".env[*].valueFrom.configMapKeyRef.name"}, ConfigReference{ConfigMap, list + ".envFrom[*].configMapRef.name"},
			ConfigReference{Secret, list + ".env[*].valueFrom.secretKeyRef.name"}, ConfigReference{Secret, list + ".envFrom[*].secretRef.name"},
		)
	}
	return references
}

// RollsOut reports whether the kind's controller replaces the pods when their template changes.
func (k Kind) RollsOut() bool {
	return k.Group == "apps" && slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, k.Name)
}
