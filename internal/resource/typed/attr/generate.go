package attr

import "github.com/kubemorph/terraform-provider-kubernetes/payload"

// Configuration returns the arguments that a person would write for a state: none that is a default, or the cluster's choice.
func (fields Fields) Configuration(state map[string]any) map[string]any {
	config := make(map[string]any, len(fields))
	for _, f := range fields {
		value := state[f.name]
		isClusters := f.assigned && !payload.Contains(f.chosen, value)
		switch {
		case f.readOnly, f.writeOnly:
		case isClusters, !f.appliesBeside(state):
			config[f.name] = f.emptyValue()
		case f.isBlock():
			config[f.name] = f.configuredItems(payload.List(value))
		case f.required || !f.isDefault(value):
			config[f.name] = value
		}
	}
	return config
}

func (f Field) isDefault(value any) bool {
	if f.exact {
		return value == nil
	}
	if f.defaultValue == nil {
		return isEmpty(value) || payload.Contains(f.usual, value)
	}
	return value == nil || value == f.defaultValue
}

func (f Field) configuredItems(items []any) []any {
	configured := make([]any, len(items))
	for i, item := range items {
		configured[i] = f.fields.Configuration(payload.Object(item))
	}
	if f.computed && len(items) == 1 && setsNoArgument(configured[0]) {
		return []any{}
	}
	return configured
}

func setsNoArgument(config any) bool {
	for _, value := range payload.Object(config) {
		if items, isList := value.([]any); value != nil && (!isList || len(items) > 0) {
			return false
		}
	}
	return true
}

// Upgrade returns a state of hashicorp/kubernetes 1.x in today's form. There, a container's limits and requests were blocks.
func (fields Fields) Upgrade(state map[string]any) map[string]any {
	for _, f := range fields {
		items, isList := state[f.name].([]any)
		switch {
		case isList && f.shape == mapping:
			entries := map[string]any{}
			for key, value := range itemAt(items, 0) {
				if !isZero(value) {
					entries[key] = value
				}
			}
			state[f.name] = entries
		case f.isBlock():
			for _, item := range items {
				f.fields.Upgrade(payload.Object(item))
			}
		}
	}
	return state
}
