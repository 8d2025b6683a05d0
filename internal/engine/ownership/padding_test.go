package ownership

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatATypedWorkloadAddedUnaskedIsStillSent(t *testing.T) {
	// Each is a Pod's spec. Want is the live one unless given.
	for name, c := range map[string]struct{ sent, before, live, want string }{
		"padding stays":                 {sent: `{}`, live: `{"automountServiceAccountToken": true, "shareProcessNamespace": false}`},
		"another value of its key goes": {sent: `{}`, live: `{"automountServiceAccountToken": false}`, want: `{}`},
		"what the user writes wins":     {sent: `{"enableServiceLinks": false}`, live: `{"enableServiceLinks": true}`, want: `{"enableServiceLinks": false}`},
		"what the user drops goes":      {sent: `{}`, before: `{"enableServiceLinks": true}`, live: `{"enableServiceLinks": true}`, want: `{}`},
		"an object of padding stays":    {sent: `{}`, live: `{"securityContext": {"runAsNonRoot": false}}`},
		"padding goes with its parent":  {sent: `{}`, live: `{"securityContext": {"runAsNonRoot": false, "fsGroup": 1}}`, want: `{}`},
		"padding stays inside a list":   {sent: `{"tolerations": [{"key": "a"}]}`, live: `{"tolerations": [{"key": "a", "operator": "Equal"}]}`},
		"a set keeps its order":         {sent: `{"values": ["a", "b"]}`, live: `{"values": ["b", "a"]}`},
		"a set that changes is sent":    {sent: `{"values": ["a", "c"]}`, live: `{"values": ["b", "a"]}`, want: `{"values": ["a", "c"]}`},
		"any other list is reordered":   {sent: `{"args": ["a", "b"]}`, live: `{"args": ["b", "a"]}`, want: `{"args": ["a", "b"]}`},
	} {
		pod := func(spec string) map[string]any {
			return tree(t, `{"apiVersion": "v1", "kind": "Pod", "spec": `+cmp.Or(spec, "null")+`}`)
		}
		assert.Equal(t, pod(cmp.Or(c.want, c.live)), WithPadding(pod(c.sent), pod(c.before), pod(c.live), nil), name)
	}
}

func TestOnlyAWorkloadThatATypedResourceWroteHasPadding(t *testing.T) {
	const pod, fields = `{"apiVersion": "v1", "kind": "Pod"}`, `{"f:spec": {}}`
	assert.True(t, IsTypedWorkload(managed(t, pod, owning("HashiCorp Update", fields))))
	assert.True(t, IsTypedWorkload(managed(t, pod, owning("terraform-provider-kubernetes Apply", fields))))
	assert.False(t, IsTypedWorkload(managed(t, pod, owning("helm Update", fields))))
	assert.False(t, IsTypedWorkload(managed(t, `{"apiVersion": "v1", "kind": "Service"}`, owning("HashiCorp Update", fields))))
}
