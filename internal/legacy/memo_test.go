package legacy

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheMemoSharesThePrivateDataWithTheSDK(t *testing.T) {
	const sdks, stored = `{"schema_version": "1"}`, `{"schema_version": "1", "kubemorph_typed": {"made": "0f3c"}}`
	assert.Equal(t, memo{Made: "0f3c"}, memoIn([]byte(stored)))
	assert.JSONEq(t, stored, string(memo{Made: "0f3c"}.into([]byte(sdks))))
	assert.JSONEq(t, sdks, string(memo{}.into([]byte(stored))))
	assert.Nil(t, memo{}.into(nil))
	assert.Zero(t, memoIn([]byte("null")))
}
