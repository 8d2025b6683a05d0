package helmrelease

import "github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"

// changesVersionOf reports whether the arguments ask for another version of the chart than is installed. A newer chart alone is no change.
func (p *Provider) changesVersionOf(stored State, a Arguments) bool {
	if a.Version == "" || !a.SelectsVersion() {
		return false
	}
	return !p.Library.Satisfies(stored.Version, a.Version) && !p.Library.Satisfies(stored.Results.Metadata.Version, a.Version)
}

// chooseSource returns where the next revision's chart is. IsSettled is false if that is whichever version is newest when it is fetched.
func (p *Provider) chooseSource(stored State, a Arguments) (source chart.Source, isSettled bool) {
	source = a.Source
	installed := stored.Results.Metadata
	isSameChart := installed.Chart == a.chartName()
	// Without a version, hashicorp/helm 2 stays on the installed one, and 3 takes the newest.
	mayStay := a.Version == "" && p.Major == 2 || a.Version != "" && p.Library.Satisfies(installed.Version, a.Version)
	isSameSource := a.Chart == stored.Chart && a.Repository == stored.Repository && a.Devel == stored.Devel
	switch {
	case !a.SelectsVersion(), p.Library.IsExact(a.Version):
	case isSameChart && mayStay:
		source.Version = installed.Version
	case a.Version == "" && isSameSource && stored.Private.NewestVersion != "":
		source.Version = stored.Private.NewestVersion
	default:
		return source, false
	}
	return source, true
}

// sourceForCreate is chooseSource for a new resource. Under upgrade_install and without a version, it stays on the installed one.
func (r *release) sourceForCreate(a Arguments) chart.Source {
	source := a.Source
	if base := r.revisions[r.history.deployed()]; base != nil && a.UpgradeInstall && a.Version == "" && a.SelectsVersion() {
		source.Version = base.chartMetadata().Version
	}
	return source
}
