package yamldoc

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheSourceTextIsKeptWhereAScalarReadsOtherwise(t *testing.T) {
	for text, want := range map[string]struct{ value, written string }{
		"{a: 8080, b: true, c: '1.10'}":                     {`{"a":8080,"b":true,"c":"1.10"}`, "null"},
		"{a: 1.10, b: [0644, NO, 1, null]}":                 {`{"a":1.1,"b":[420,false,1,null]}`, `{"a":"1.10","b":["0644","NO",1,null]}`},
		"{on: a, 1.10: b, 3.14159265358: c}":                {`{"1.10":"b","3.14159265358":"c","on":"a"}`, "null"},
		"{a: &x {v: 1e3}, b: {<<: *x}}":                     {`{"a":{"v":1000},"b":{"v":1000}}`, `{"a":{"v":"1e3"},"b":{"v":"1e3"}}`},
		`{"a": 2.50}`:                                       {`{"a":2.5}`, `{"a":"2.50"}`},
		"{kind: List, items: [{kind: A, v: 1.0}]}":          {`{"kind":"A","v":1}`, `{"kind":"A","v":"1.0"}`},
		"\ufeffkind: A\r\nv: 010 # as Windows saves it\r\n": {`{"kind":"A","v":8}`, `{"kind":"A","v":"010"}`},
	} {
		documents, err := ReadAsWritten(text)
		require.NoError(t, err, text)
		got, err := json.Marshal([]any{Flatten(documents)[0].Value, Flatten(documents)[0].SourceText})
		require.NoError(t, err)
		assert.Equal(t, "["+want.value+","+want.written+"]", string(got), text)
	}
}

func TestRepeatedKeysCountOnlyIfTheyLoseAnObject(t *testing.T) {
	const a, b = "apiVersion: v1\nkind: A\nmetadata: {name: a}\n", "apiVersion: v1\nkind: A\nmetadata: {name: b}\n"
	for text, line := range map[string]int{
		a + b:                           4,
		"# first\n---\n" + a + "\n" + b: 7,
		a + "kind: B\n":                 4,
		a + "metadata: {labels: {}}\n":  4,
		"kind: List\nitems:\n- kind: A\n  metadata: {name: a}\n  kind: A\n  metadata: {name: b}\n": 5,
		"kind: List\nitems: [{}]\nkind: List\nitems: [{}]\n":                                       3,
		"{\"kind\": \"A\",\n \"kind\": \"B\"}":                                                     2,
		a + "metadata: {name: a, labels: {x: 1, x: 2}}\n":                                          0,
		a + "spec: {kind: A, kind: B}\n":                                                           0,
		a + "---\n" + b:                                                                            0,
	} {
		documents, err := ReadAsWritten(text)
		require.NoError(t, err, text)
		assert.Equal(t, line, documents[0].Overwritten, text)
	}
}
