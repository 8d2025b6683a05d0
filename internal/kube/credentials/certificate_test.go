package credentials

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

func withStatus(t *testing.T, status string) map[string]any {
	tree, err := payload.Parse([]byte(`{"kind": "CertificateSigningRequest", "metadata": {"name": "robot"},
		"spec": {"signerName": "example.test/signer"}, "status": ` + status + `}`))
	require.NoError(t, err)
	return payload.Object(tree)
}

const approved = `{"type": "Approved", "status": "True"}`

func TestARequestIsPendingUntilItHasACertificate(t *testing.T) {
	for status, want := range map[string]string{
		`{}`:                                 "",
		`{"conditions": [` + approved + `]}`: "",
		`{"conditions": [` + approved + `], "certificate": "UEVN"}`: "PEM",
	} {
		got, err := certificateIn(withStatus(t, status))
		require.NoError(t, err)
		assert.Equal(t, want, got, status)
	}
}

func TestARefusedRequestEndsTheWaitWithItsReason(t *testing.T) {
	for conditions, want := range map[string]string{
		`{"type": "Denied", "status": "True", "reason": "Policy", "message": "not today."}`: "robot has the condition Denied (Policy: not today).",
		approved + `, {"type": "Failed", "status": "True", "reason": "BadUsage"}`:           "robot has the condition Failed (BadUsage).",
	} {
		_, err := certificateIn(withStatus(t, `{"conditions": [`+conditions+`]}`))
		assert.ErrorContains(t, err, want)
	}
}

func TestATimeoutSaysWhetherTheApproverOrTheSignerIsMissing(t *testing.T) {
	assert.Contains(t, explainPending(withStatus(t, `{}`)), "kubectl certificate approve robot")
	assert.Contains(t, explainPending(withStatus(t, `{"conditions": [`+approved+`]}`)), "signer_name, example.test/signer")
}
