package object

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
)

func TestNoRequestCarriesAPlaceholder(t *testing.T) {
	for _, placeholder := range []string{morph.HiddenValue, morph.CountedValue(1), morph.Placeholder} {
		sent := map[string]any{"data": map[string]any{"header": "Basic " + placeholder}}
		_, err := remote{}.do(t.Context(), sent, func(context.Context) (map[string]any, error) {
			assert.Fail(t, "the request was made", placeholder)
			return nil, nil
		})
		require.ErrorContains(t, err, "data.header")
		require.ErrorContains(t, err, "sensitive_object")
		require.ErrorContains(t, err, "object_shape")
	}
}

func TestAValueThatIsLeftToTheClusterIsTakenFromTheSameItem(t *testing.T) {
	variable := func(name string, value any) any { return map[string]any{"name": name, "value": value} }
	body := []any{variable("A", morph.Placeholder), variable("B", morph.Placeholder)}
	live := []any{variable("injected", "1"), variable("A", "2")}
	assert.Equal(t, []any{variable("A", "2"), map[string]any{"name": "B"}},
		withLiveValues(body, live, &openapi.Schema{Type: openapi.List, Keys: []string{"name"}}))
}
