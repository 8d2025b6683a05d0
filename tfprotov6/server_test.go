package tfprotov6

import (
	"testing"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/provider"
)

func BenchmarkStartUp(b *testing.B) {
	for b.Loop() {
		_, err := New(provider.New("test")).GetProviderSchema(b.Context(), &proto.GetProviderSchemaRequest{})
		require.NoError(b, err)
	}
}
