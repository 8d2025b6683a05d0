package ownership

import (
	"cmp"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// Stamp is what managedFields says of a manager's last write that changed anything. It is stored, so its JSON form is a promise.
type Stamp struct {
	// Time is the server's, to the second.
	Time string `json:"time,omitempty"`
	// Fields counts what the manager owns. Others can only lower it.
	Fields int `json:"fields,omitempty"`
}

// LastWrite returns a manager's stamp. If the manager applies, its other writes don't count: the partial types share its default name.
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

// IsLaterThan reports whether the manager has written since the earlier stamp. Within one second that shows only if it has added a field.
func (s Stamp) IsLaterThan(earlier Stamp) bool {
	return s.Time > earlier.Time || (s.Time == earlier.Time && s.Fields > earlier.Fields)
}
