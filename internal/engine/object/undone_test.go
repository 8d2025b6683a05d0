package object

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARolloutIsUndoneOnlyIfItsOwnChangeIsGone(t *testing.T) {
	template := func(fields string) map[string]any {
		return manifestOf(t, deployment, `{"spec": {"template": {`+fields+`}}}`)
	}
	const (
		one, two, three = `"spec": {"containers": [{"image": "1"}]}`, `"spec": {"containers": [{"image": "2"}]}`, `"spec": {"containers": [{"image": "3"}]}`
		restarted       = `, "metadata": {"annotations": {"restartedAt": "now"}}`
	)
	for name, c := range map[string]struct {
		before, applied, live string
		want                  bool
	}{
		"as applied":                   {one, two, two, false},
		"rolled back":                  {one, two, one, true},
		"rolled further back":          {one, two, three, true},
		"restarted":                    {one, two, two + restarted, false},
		"a removal is taken back":      {one + restarted, one, one + restarted, true},
		"another value is edited":      {one, one + restarted, three + restarted, false},
		"an item is added beside ours": {one, `"spec": {"tolerations": [1]}`, `"spec": {"tolerations": [1, 2]}`, false},
		"only scaled":                  {one, one, three, false},
	} {
		w := write{intent: newIntent(Spec{Manifest: template(c.applied)}, nil), live: template(c.before)}
		assert.Equal(t, c.want, w.rolloutOf(template(c.applied)).isUndoneIn(template(c.live)), name)
	}
}
