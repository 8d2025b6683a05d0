package helmrelease

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// The files in testdata are what users have in their states and clusters. Add files for a new format, and never edit these.

func TestStoredPrivateDataOpensWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/private-1.json")
	require.NoError(t, err)
	var private Private
	require.NoError(t, json.Unmarshal(text, &private))
	again, err := json.Marshal(private)
	require.NoError(t, err)
	assert.JSONEq(t, string(text), string(again))
}

func TestARecordsAnnotationsOpenWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/record-metadata-1.json")
	require.NoError(t, err)
	holder, err := payload.Parse(text)
	require.NoError(t, err)
	read := entryOf(payload.Object(holder))
	assert.Equal(t, 2, read.revision)
	assert.Equal(t, Deployed, read.status)
	assert.Equal(t, "xa2547g7ilk4stp6mu7hflk6nj", read.owner)
	again, err := json.Marshal(read.note)
	require.NoError(t, err)
	assert.JSONEq(t, payload.Text(holder, "metadata", "annotations", noteAnnotation), string(again))
}
