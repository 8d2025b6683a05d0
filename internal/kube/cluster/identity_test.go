package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTwoIdentitiesAreComparedByTheBestPartThatBothHave(t *testing.T) {
	for _, c := range []struct {
		a, b Identity
		want Match
	}{
		{"one-admins", "one-readers", SameCluster},
		{"one-admins", "two-admins", OtherCluster},
		{"-readers", "-readers", SameCluster},
		{"-readers-ann", "-others-ann", OtherCluster},
		{"-readers-ann", "-others-robot", MaybeOtherCluster},
		{"one-readers", "-readers", SameCluster},
		{"one-admins", "-readers", MaybeOtherCluster},
		{"one-admins", "", SameCluster},
	} {
		assert.Equal(t, c.want, c.a.Compare(c.b), "%s and %s", c.a, c.b)
		assert.Equal(t, c.want, c.b.Compare(c.a), "%s and %s", c.b, c.a)
	}
}
