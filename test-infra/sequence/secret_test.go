package sequence

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// secret begins every write-only value. Its length lets its base64 begin theirs too.
const secret = "s3cr3t"

func mentions(text, value string) bool {
	return strings.Contains(text, value) || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(value)))
}

func requireNoSecret(t *testing.T, text string) {
	require.False(t, mentions(text, secret), "a write-only value is in %s", text)
}
