package problem_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

func TestCausesCanBeTestedForButAreNotShown(t *testing.T) {
	plain := problem.New("Bad", "reading: %w", io.EOF)

	refined := plain.At("manifest.spec").Because(io.ErrClosedPipe)

	require.ErrorIs(t, plain, io.EOF)
	require.ErrorIs(t, refined, io.ErrClosedPipe)
	require.EqualError(t, refined, "reading: EOF")
	assert.Equal(t, "manifest.spec", refined.Attribute)
	assert.Empty(t, plain.Attribute)
}

func TestListGivesOneProblemForEachFault(t *testing.T) {
	first, second := problem.New("First", "one"), problem.New("Second", "two")

	list := problem.List(errors.Join(first, errors.Join(fmt.Errorf("wrapped: %w", second), io.EOF)))

	require.Len(t, list, 3)
	assert.Equal(t, []*problem.Problem{first, second}, list[:2])
	assert.Equal(t, "EOF", list[2].Detail)
	assert.Empty(t, problem.List(nil))
}

func TestASentenceWithTwoCausesIsOneProblem(t *testing.T) {
	list := problem.List(fmt.Errorf("%w, after %w", io.EOF, io.ErrClosedPipe))

	require.Len(t, list, 1)
	assert.Equal(t, "EOF, after io: read/write on closed pipe", list[0].Detail)
}

func TestRepeatedWarningsAreCollectedOnce(t *testing.T) {
	ctx, warnings := problem.Collect(t.Context())

	for _, detail := range []string{"a", "b", "a"} {
		problem.Warn(ctx, problem.New("Careful", "%s", detail))
	}
	problem.Warn(t.Context(), problem.New("Careful", "nobody collects this"))

	assert.Len(t, warnings.List(), 2)
}

func TestOnlyACloseOptionIsSuggested(t *testing.T) {
	options := []string{"replicas", "selector", "minReadySeconds", "ip"}

	assert.Equal(t, ` Did you mean "replicas"?`, problem.Suggest("replica", options))
	assert.Equal(t, ` Did you mean "minReadySeconds"?`, problem.Suggest("min_ready_seconds", options))
	assert.Empty(t, problem.Suggest("template", options))
	assert.Empty(t, problem.Suggest("os", options))
}
