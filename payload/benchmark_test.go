package payload_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const container = `{"name": "web", "image": "web:1", "args": ["serve", "--verbose"], "stdin": false, "weight": 0.25,
	"ports": [{"containerPort": 8080, "protocol": "TCP"}], "resources": {"limits": {"cpu": "100m", "memory": null}}}`

var deployment = `{"spec": {"template": {"spec": {"containers": [` + strings.Repeat(container+",", 99) + container + `]}}}}`

func BenchmarkParse(b *testing.B) {
	b.SetBytes(int64(len(deployment)))
	for b.Loop() {
		parse(b, deployment)
	}
}

func BenchmarkEncode(b *testing.B) {
	tree := parse(b, deployment)
	for b.Loop() {
		_, err := payload.Encode(tree)
		require.NoError(b, err)
	}
}

func BenchmarkDecode(b *testing.B) {
	value, err := payload.Encode(parse(b, deployment))
	require.NoError(b, err)
	for b.Loop() {
		_, err := payload.Decode(value)
		require.NoError(b, err)
	}
}
