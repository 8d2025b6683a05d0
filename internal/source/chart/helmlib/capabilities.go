package helmlib

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// defaultKubeVersion is what Helm 3 assumes without a cluster.
const defaultKubeVersion = "v1.20.0"

// capabilities is what templates see as .Capabilities.
type capabilities struct {
	KubeVersion kubeVersion
	APIVersions apiSet
	HelmVersion helmVersion
}

type kubeVersion struct{ Version, Major, Minor string }

func (v kubeVersion) String() string { return v.Version }

// GitVersion is an older name that charts still use.
func (v kubeVersion) GitVersion() string { return v.Version }

type helmVersion struct {
	Version      string `json:"version,omitempty"`
	GitCommit    string `json:"git_commit,omitempty"`
	GitTreeState string `json:"git_tree_state,omitempty"`
	GoVersion    string `json:"go_version,omitempty"`
}

// apiSet is a list of "group/version" and "group/version/Kind".
type apiSet interface{ Has(string) bool }

// everyAPI is the set of a cluster that lacks nothing.
type everyAPI []string

func (everyAPI) Has(string) bool { return true }

func capabilitiesOf(options chart.Options, crds []chart.File) (capabilities, error) {
	given := options.Capabilities
	version := kubeVersion{given.Version, given.Major, given.Minor}
	if given.Major == "" {
		parsed, err := common.ParseKubeVersion(cmp.Or(given.Version, defaultKubeVersion))
		if err != nil {
			return capabilities{}, fmt.Errorf("kube_version is %q. Write a version such as \"1.34.0\"", given.Version)
		}
		version = kubeVersion{parsed.Version, parsed.Major, parsed.Minor}
	}

	apis := slices.Clone(given.Further)
	if given.Kinds == nil {
		apis = append(apis, common.DefaultVersionSet...)
	}
	for apiVersion, served := range given.Kinds {
		apis = append(apis, apiVersion)
		for _, kind := range served {
			apis = append(apis, apiVersion+"/"+kind)
		}
	}
	if options.InstallsCRDs {
		apis = append(apis, apisDefinedIn(crds)...)
	}
	slices.Sort(apis)
	return capabilities{
		KubeVersion: version, APIVersions: common.VersionSet(slices.Compact(apis)),
		HelmVersion: helmVersion{Version: options.HelmVersion, GoVersion: runtime.Version()},
	}, nil
}

// apisDefinedIn passes over a file that cannot be read. Installing it reports that.
func apisDefinedIn(crds []chart.File) []string {
	var apis []string
	for _, file := range crds {
		documents, _ := yamldoc.Read(file.Text)
		for _, document := range yamldoc.Flatten(documents) {
			crd := payload.Object(document.Value)
			kind := kinds.DefinedBy(crd)
			for _, version := range payload.List(crd, "spec", "versions") {
				if payload.At(version, "served") == true {
					apiVersion := kind.Group + "/" + payload.Text(version, "name")
					apis = append(apis, apiVersion, apiVersion+"/"+kind.Name)
				}
			}
		}
	}
	return apis
}
