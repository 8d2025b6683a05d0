package chart

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAChartIsFoundWhereItsTwoArgumentsSay(t *testing.T) {
	folder := t.TempDir()
	for _, c := range []struct {
		repository, chart string
		place             Place
		name              string
		selectsVersion    bool
	}{
		{"", "./shop", OnDisk, "./shop", false},
		{"", folder, OnDisk, folder, false},
		{"./charts", "shop", OnDisk, "./charts/shop", false},
		{"", "https://a.test/shop-1.tgz", AtURL, "https://a.test/shop-1.tgz", false},
		{"https://a.test", " shop ", InRepository, "shop", true},
		{"stable", "shop", InNamedRepository, "stable/shop", true},
		{"", "stable/shop", InNamedRepository, "stable/shop", true},
		{"oci://a.test:5000/charts/", "shop", InRegistry, "oci://a.test:5000/charts/shop", true},
		{"", "oci://a.test/shop:1.0.0", InRegistry, "oci://a.test/shop:1.0.0", false},
		{"", "oci://a.test/shop@sha256:aa", InRegistry, "oci://a.test/shop@sha256:aa", false},
	} {
		source := Source{Repository: c.repository, Chart: c.chart}
		place, name := source.Locate()
		assert.Equal(t, c.place, place, c.chart)
		assert.Equal(t, c.name, name)
		assert.Equal(t, c.selectsVersion, source.SelectsVersion(), c.chart)
	}
}

func TestAChartIsNamedWithoutTheCredentialsInItsURL(t *testing.T) {
	assert.Equal(t, "shop in https://a.test/charts", Source{Repository: "https://me:hush@a.test/charts?token=hush", Chart: "shop"}.String())
}
