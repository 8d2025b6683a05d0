package ownership

import (
	"cmp"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Stamp summarises a manager's last write that changed anything, as managedFields record it. It is stored in the state,
// so its JSON form must not change.
type Stamp struct {
	// Time is the server's, to the second.
	Time string `json:"time,omitempty"`
	// Fields counts the fields that the manager owns. Another manager's write can only lower the count.
	Fields int `json:"fields,omitempty"`
}

// LastWrite returns a manager's stamp. If the manager has a server-side apply entry, its updates are ignored, because
// resources such as kubernetes_labels update under the same default name.
func LastWrite(live map[string]any, name string) Stamp {
	var applied, updated Stamp
	for _, e := range listManagedFields(live) {
		manager := e.parseManager()
		if !Named(name)(manager) {
			continue
		}
		stamp := &updated
		if manager.Applies {
			stamp = &applied
		}
		stamp.Time = max(stamp.Time, payload.Text(map[string]any(e), "time"))
		stamp.Fields += countFields(e["fieldsV1"])
	}
	return cmp.Or(applied, updated)
}

func countFields(tree any) int {
	count := 0
	for _, below := range payload.Object(tree) {
		count += 1 + countFields(below)
	}
	return count
}

// IsLaterThan reports whether the manager has written since the earlier stamp. A write within the same second is
// detected only if it added a field.
func (s Stamp) IsLaterThan(earlier Stamp) bool {
	return s.Time > earlier.Time || (s.Time == earlier.Time && s.Fields > earlier.Fields)
}
