package main

import (
	"bytes"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachNoticeOfAModuleIsShippedAndOneWithoutAnyIsRefused(t *testing.T) {
	var all bytes.Buffer
	module := fstest.MapFS{"LICENSE.md": {Data: []byte("terms")}, "NOTICE": {Data: []byte("credit")}, "license.go": {}, "README.md": {}}
	require.NoError(t, addNotices(&all, "example.test/m v1.0.0", module))
	assert.Equal(t, "==== example.test/m v1.0.0: LICENSE.md\n\nterms\n==== example.test/m v1.0.0: NOTICE\n\ncredit\n", all.String())
	assert.ErrorContains(t, addNotices(&all, "example.test/bare", fstest.MapFS{"README.md": {}}), "example.test/bare has no licence file")
}
