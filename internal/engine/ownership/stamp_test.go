package ownership

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func TestOnlyTheManagersOwnLaterWriteMovesItsStamp(t *testing.T) {
	stamp := func(entries ...string) Stamp {
		live, err := payload.Parse([]byte(`{"metadata": {"managedFields": [` + strings.Join(entries, ",") + `]}}`))
		require.NoError(t, err)
		return LastWrite(payload.Object(live), "us")
	}
	entry := func(manager, operation string, second int, fields string) string {
		return fmt.Sprintf(`{"manager": %q, "operation": %q, "time": "2026-01-01T00:00:0%dZ", "fieldsV1": {%s}}`, manager, operation, second, fields)
	}
	const one, two, three = `"f:a": {}`, `"f:a": {}, "f:b": {}`, `"f:a": {}, "f:b": {}, "f:c": {}`
	recorded := stamp(entry("us", "Apply", 1, two))

	assert.True(t, stamp(entry("us", "Apply", 2, two)).IsLaterThan(recorded))
	assert.True(t, stamp(entry("us", "Apply", 1, three)).IsLaterThan(recorded), "a field was added in the same second")
	assert.False(t, stamp(entry("us", "Apply", 1, one), entry("kubectl", "Update", 2, `"f:b": {}`)).IsLaterThan(recorded), "another took a field")
	assert.False(t, stamp(entry("us", "Apply", 1, two), entry("us", "Update", 2, `"f:c": {}`)).IsLaterThan(recorded), "a partial type shares the name")
	assert.False(t, stamp().IsLaterThan(recorded))
}
