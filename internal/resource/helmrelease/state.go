package helmrelease

import (
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/bundle"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

// State is what Terraform stores of a release.
type State struct {
	Arguments
	Results Results
	Private Private
}

// Results are the computed attributes.
type Results struct {
	Status Status
	// Pending says why the next apply has work to do that no other attribute shows, or is "".
	Pending  string
	Metadata Metadata
	// Objects has each object's text by key. It is nil in a state of hashicorp/helm.
	Objects map[string]string
	// Restarted are the keys of the workloads that an apply was to restart. It is not stored.
	Restarted []string
}

// Metadata is the attribute of that name.
type Metadata struct {
	Name          string `json:"name"`
	Namespace     string `json:"namespace"`
	Chart         string `json:"chart"`
	Version       string `json:"version"`
	AppVersion    string `json:"app_version"`
	Revision      int    `json:"revision"`
	Notes         string `json:"notes"`
	Values        string `json:"values"`
	FirstDeployed int64  `json:"first_deployed"`
	LastDeployed  int64  `json:"last_deployed"`
}

// Private is a release's private data. It is stored, so its JSON form is a promise. It has no manifest and no value.
type Private struct {
	// Revision and RecordUID identify the latest record that was seen. Deployed is the last revision that had succeeded.
	Revision  int              `json:"revision,omitempty"`
	RecordUID string           `json:"recordUID,omitempty"`
	Deployed  int              `json:"deployed,omitempty"`
	Cluster   cluster.Identity `json:"cluster,omitempty"`
	// Owner is the id that this resource's records have, or "".
	Owner string `json:"owner,omitempty"`
	// Unrecorded says that the stored arguments do not tell what was applied: a create has failed, or a run has not stored its state.
	Unrecorded bool `json:"unrecorded,omitempty"`
	// PendingCode says that the refresh was skipped.
	PendingCode  object.Pending `json:"pending,omitempty"`
	HasWriteOnly bool           `json:"hasWriteOnly,omitempty"`
	// ChartDigest is that of the deployed chart, or "" if another program has deployed it.
	ChartDigest string `json:"chartDigest,omitempty"`
	// IsUnpinned says that the next upgrade takes the newest version of the chart.
	IsUnpinned bool `json:"unpinned,omitempty"`

	Members map[string]Member `json:"members,omitempty"`
	// Definitions has the text of each CRD that upgrade_crds has applied.
	Definitions map[string]string `json:"definitions,omitempty"`

	// The rest is what a refresh has found for the plan. Terraform plans twice, and both plans must go by the same facts.

	// Restored has the text that an object gets back once its drift is corrected, and "" for an object that is pruned.
	Restored map[string]string `json:"restored,omitempty"`
	// RepairRestarts are the keys of the workloads that restart_on_config_change restarts when the drift is corrected.
	RepairRestarts []string            `json:"repairRestarts,omitempty"`
	Capabilities   *chart.Capabilities `json:"capabilities,omitempty"`
	// NewestVersion is the latest version of an unpinned chart. DigestOnDisk is the digest of a local chart's files.
	NewestVersion string `json:"newestVersion,omitempty"`
	DigestOnDisk  string `json:"digestOnDisk,omitempty"`
}

// Member is one object of the release that the cluster has.
type Member struct {
	bundle.Member
	// Revision is the record that has the manifest as it was applied, or 0 if there is none any more.
	Revision  int         `json:"revision,omitempty"`
	Generated []generated `json:"generated,omitempty"`
}
