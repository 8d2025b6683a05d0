package typed_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
)

const (
	workloadKinds  = "deployments,statefulsets,daemonsets,replicationcontrollers,jobs,cronjobs,pods"
	otherWideKinds = "persistentvolumes,csidrivers,runtimeclasses,mutatingwebhookconfigurations,validatingwebhookconfigurations"
)

// withWorkloads configures the types that withEveryType leaves out.
func (s site) withWorkloads() site {
	s.copyIn("workloads.tf", "others.tf")
	s.t.Cleanup(func() {
		s.kubectl("delete", otherWideKinds, s.namespace+"-full", s.namespace+"-least", "--ignore-not-found", "--wait=false")
		s.kubectl("delete", "apiservice", "v1."+s.namespace+".example.test", "--ignore-not-found")
	})
	return s
}

// leaves returns each value of each tree by its path, so that a difference names itself.
func leaves(trees map[string]any) map[string]any {
	found := map[string]any{}
	var walk func(at string, tree any)
	walk = func(at string, tree any) {
		for key, value := range payload.Object(tree) {
			walk(at+"."+key, value)
		}
		for i, item := range payload.List(tree) {
			walk(fmt.Sprintf("%s[%d]", at, i), item)
		}
		if len(payload.Object(tree))+len(payload.List(tree)) == 0 {
			found[at] = tree
		}
	}
	for name, tree := range trees {
		walk(name+" ", tree)
	}
	return found
}

// deliberate matches the paths at which we differ from the peer. The migration guide has each, but for a name that is random.
var deliberate = regexp.MustCompile(strings.Join([]string{
	// The peer sends no ceph_fs in a pod, and no protocol in a slice.
	`volumes?\[13\]\.(ceph_?fs|empty_?[dD]ir)`, `(?i:endpoint_?slice).*protocol`,
	`least \.spec(\[0\])?\.(revisionHistoryLimit|revision_history_limit)`, `pod_v1.found .*toleration\[[12]\]`,
	`Binding .*subjects\[0\]\.namespace`, `Secret .*\.immutable`,
	`Pod least .*volume(s|Mounts)\[0\]\.name`, `persistent_volume.*generate_name`,
}, "|"))

// nullIfUnset matches the arguments for which our state has a null where the peer has sent an unasked zero.
var nullIfUnset = regexp.MustCompile(`\.(run_as_non_root|backoff_limit_per_index|max_failed_indexes|stabilization_window_seconds|ready|serving)$`)

func assertSame(t *testing.T, when string, theirs, ours map[string]any) {
	t.Helper()
	theirs, ours = leaves(theirs), leaves(ours)
	require.NotEmpty(t, theirs, when)
	either := maps.Clone(theirs)
	maps.Copy(either, ours)
	var lines []string
	for _, at := range slices.Sorted(maps.Keys(either)) {
		isUnsetZero := nullIfUnset.MatchString(at) && ours[at] == nil && (theirs[at] == false || theirs[at] == 0.0)
		if !deliberate.MatchString(at) && !isUnsetZero && !assert.ObjectsAreEqual(theirs[at], ours[at]) {
			lines = append(lines, fmt.Sprintf("%s: theirs %v, ours %v", at, theirs[at], ours[at]))
		}
	}
	assert.Empty(t, strings.Join(lines, "\n"), when)
}

// workloadObjects returns the live objects without what the peer sends for arguments that are not set.
func (s site) workloadObjects() map[string]any {
	objects := s.objectsOf(workloadKinds + ",horizontalpodautoscalers,endpoints,endpointslices,apiservices," + otherWideKinds)
	for _, object := range objects {
		dropPadding(kinds.Of(payload.Object(object)), "", object)
	}
	return objects
}

func dropPadding(kind kinds.Kind, parent string, tree any) {
	for key, value := range payload.Object(tree) {
		dropPadding(kind, key, value)
		if kind.MakesPods() && kind.IsPadding(parent, key, value) {
			delete(payload.Object(tree), key)
		}
	}
	for _, item := range payload.List(tree) {
		dropPadding(kind, parent, item)
	}
}

func TestTheWorkloadsAndOtherKindsDoWhatThePeerDoes(t *testing.T) {
	t.Parallel()
	theirs := newSite(t, cli.New(t, "terraform")).withWorkloads().usingPeer(peerVersion)
	ours := newSite(t, cli.New(t, "terraform")).withWorkloads()
	both := func(step func(site)) { step(theirs); step(ours) }

	both(func(s site) { s.copyIn("other_lookups.tf"); s.Apply() })
	assertSame(t, "after create", theirs.workloadObjects(), ours.workloadObjects())
	assertSame(t, "in the state", theirs.arguments(), ours.arguments())
	for address, one := range theirs.state() {
		if one.Identity != nil {
			assert.Equal(t, one.Identity, ours.state()[address].Identity, address)
		}
	}
	ours.RequireEmptyPlan()

	both(func(s site) { s.Write("other_lookups.tf", ""); s.Apply("-var", "step=1") })
	assertSame(t, "after update", theirs.workloadObjects(), ours.workloadObjects())
	ours.RequireEmptyPlan("-var", "step=1")

	importer := site{Workspace: cli.New(t, "tofu"), t: t}
	importer.copyIn("workloads.tf", "others.tf")
	var blocks strings.Builder
	for address, one := range omit(ours.state(), "kubernetes_token_request_v1.full") {
		fmt.Fprintf(&blocks, "import {\n  to = %s\n  %s\n}\n", address, strings.ReplaceAll(byID(one), "SITE", ours.namespace))
	}
	importer.Write("imports.tf", blocks.String())
	variables := []string{"-var", "ns=" + ours.namespace, "-var", "step=1"}
	// The two updates only store the env values that the import has hidden, and write to no object.
	assert.Equal(t, map[string][]string{
		"kubernetes_token_request_v1.full": {"create"}, "kubernetes_deployment_v1.full": {"update"}, "kubernetes_pod_v1.full": {"update"},
	}, importer.changes(variables...))
	planned := importer.Plan(variables...)
	for _, kind := range []string{"Deployment", "Pod"} {
		assert.Contains(t, planned.Flat(), "The cluster already has the configured values: "+kind+" ")
	}

	ours.Destroy("-var", "step=1")
	assert.Empty(t, ours.workloadObjects())
}

func TestSwitchingFromThePeerRestartsNoPod(t *testing.T) {
	t.Parallel()
	s := newSite(t, cli.New(t, "tofu")).withWorkloads().usingPeer(peerVersion)
	s.Setenv("TF_VAR_unsent_by_peer", "false")
	s.Apply()
	templates := func() string {
		return s.kubectl("get", workloadKinds, "--output", "jsonpath={range .items[*]}{.metadata.uid}{.spec.template}{.spec.jobTemplate}{.spec.containers}{end}")
	}
	before := templates()
	require.Zero(t, s.Run("state", "replace-provider", "-auto-approve", peer, cli.Source).ExitCode)
	s.UseProvider(cli.Source)
	s.RequireEmptyPlan()

	s.kubectl("label", workloadKinds, "--all", "stray=yes")
	s.Apply()
	assert.Equal(t, before, templates())
	assert.NotContains(t, s.field("deployment/full", ".metadata.labels"), "stray")
}
