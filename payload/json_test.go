package payload_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// FuzzParseReadsWhatTheStandardLibraryReads compares through float64, since Parse respells numbers.
func FuzzParseReadsWhatTheStandardLibraryReads(f *testing.F) {
	for _, text := range []string{
		``, ` `, `null`, `{}`, `[]`, `[[], {}]`, `{"a": 1, "a": [true, false, null]}`, `-0`, `1.50e1`, `1e999`, `01`,
		`"\ud800"`, `"\ud83d\ude00\u0000"`, "\"\xff\"", "{\"\xff\": 1}", "\"\t\"",
		`{`, `[`, `[1,]`, `[1 2]`, `[}`, `{]`, `}`, `{"a"}`, `{"a":}`, `{1: 2}`, `{"a": 1,}`, `1 2`, `{} x`, `{},`,
		strings.Repeat("[", 20_000),
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		original := bytes.Clone(text)
		tree, err := payload.Parse(text)
		require.Equal(t, original, text, "the text must be left alone")
		var want, got any
		if json.Unmarshal(text, &want) != nil {
			// A whole number may be too long for float64 and still be exact here.
			require.True(t, err != nil || json.Valid(text))
			return
		}
		require.NoError(t, err)
		again, err := json.Marshal(tree)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(again, &got))
		require.Equal(t, want, got)
	})
}
