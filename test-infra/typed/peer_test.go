package typed_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
)

func assertAlike[T any](t *testing.T, when string, theirs, ours map[string]T) {
	t.Helper()
	assert.ElementsMatch(t, slices.Collect(maps.Keys(theirs)), slices.Collect(maps.Keys(ours)), when)
	for key := range theirs {
		assert.Equal(t, theirs[key], ours[key], "%s, %s", key, when)
	}
}

// arguments returns what the state shows, without the empty values that the SDK stores now as null and now not.
func (s site) arguments() map[string]any {
	shown := map[string]any{}
	for address, one := range s.state() {
		shown[address] = withoutEmpty(one.Attributes)
	}
	return shown
}

func withoutEmpty(tree any) any {
	switch tree := tree.(type) {
	case map[string]any:
		for key, value := range tree {
			tree[key] = withoutEmpty(value)
			if slices.Contains([]string{"<nil>", "[]", "map[]"}, fmt.Sprint(tree[key])) {
				delete(tree, key)
			}
		}
	case []any:
		for _, item := range tree {
			withoutEmpty(item)
		}
	}
	return tree
}

func TestEveryTypeDoesWhatThePeerDoes(t *testing.T) {
	t.Parallel()
	theirs := newSite(t, cli.New(t, "terraform")).withEveryType().usingPeer(peerVersion)
	ours := newSite(t, cli.New(t, "terraform")).withEveryType()
	both := func(step func(site)) { step(theirs); step(ours) }
	// The peer's plan for a quota with no spec is never empty.
	const quota = "kubernetes_resource_quota.least"

	both(func(s site) { s.copyIn("lookups.tf"); s.Apply() })
	assertSame(t, "after create", theirs.objects(), ours.objects())
	assertAlike(t, "in the state", omit(theirs.arguments(), quota), omit(ours.arguments(), quota))

	both(func(s site) { s.Write("lookups.tf", ""); s.Apply("-var", "step=1") })
	assertSame(t, "after update", theirs.objects(), ours.objects())
	ours.RequireEmptyPlan("-var", "step=1")
	expected := omit(theirs.changes("-var", "step=2"), quota)
	// The server takes these in place.
	expected["kubernetes_pod_disruption_budget_v1.full"] = []string{"update"}
	expected["kubernetes_pod_disruption_budget_v1.share"] = []string{"update"}
	expected["kubernetes_service_v1.full"] = []string{"delete", "create", `["spec",0,"load_balancer_class"]`}
	// And refuses these.
	expected["kubernetes_ingress_class_v1.full"] = []string{"delete", "create", `["spec",0,"controller"]`}
	expected["kubernetes_storage_class_v1.full"] = slices.Insert(expected["kubernetes_storage_class_v1.full"], 4, `["reclaim_policy"]`)
	assertAlike(t, "in the plan", expected, ours.changes("-var", "step=2"))

	both(func(s site) { s.Destroy("-var", "step=1") })
	// The peer removes a key that it had overwritten, and we restore it.
	theirs.kubectl("patch", "configmap", "target", "--patch", `{"data": {"taken": "theirs"}}`)
	assertAlike(t, "after destroy", theirs.objects(), ours.objects())
}

func omit[T any](entries map[string]T, key string) map[string]T {
	delete(entries, key)
	return entries
}

func TestThePeersStateOpensWithAnEmptyPlanAndDroppedKeysGo(t *testing.T) {
	t.Parallel()
	for _, version := range []string{peerVersion, "2.38.0"} {
		t.Run(version, func(t *testing.T) {
			cli.Each(t, func(t *testing.T, w *cli.Workspace) {
				s := newSite(t, w).withEveryType().usingPeer(version)
				s.Apply()
				require.Zero(t, s.Run("state", "replace-provider", "-auto-approve", peer, cli.Source).ExitCode)
				s.UseProvider(cli.Source)
				s.RequireEmptyPlan()

				s.Apply("-var", "step=1")
				for name, object := range s.objects() {
					assert.NotRegexp(t, "only-0|blob0|word0|pull-0|secret-0|192.0.2.9|name:p0", fmt.Sprint(object), name)
				}
			})
		})
	}
}

func TestEveryObjectIsImportedByIDAndByIdentity(t *testing.T) {
	t.Parallel()
	maker := newSite(t, cli.New(t, "terraform"))
	maker.copyIn("full.tf", "least.tf")
	t.Cleanup(maker.deleteClusterWide)
	maker.Apply()
	// A Secret does not tell which of its values were written as bytes, or are write-only.
	untold := []string{"kubernetes_secret_v1.full", "kubernetes_secret_v1.unstored"}
	for program, target := range map[string]func(instance) string{"tofu": byID, "terraform": byIdentity} {
		importer := site{Workspace: cli.New(t, program), t: t}
		importer.copyIn("full.tf", "least.tf")
		var blocks strings.Builder
		for address, one := range maker.state() {
			fmt.Fprintf(&blocks, "import {\n  to = %s\n  %s\n}\n", address, strings.ReplaceAll(target(one), "SITE", maker.namespace))
		}
		importer.Write("imports.tf", blocks.String())
		want := map[string][]string{}
		for _, address := range untold {
			want[address] = []string{"update"}
		}
		assert.Equal(t, want, importer.changes("-var", "ns="+maker.namespace), program)
	}
}

func byID(one instance) string { return fmt.Sprintf("id = %q", one.Attributes["id"]) }

func byIdentity(one instance) string {
	var fields []string
	for name, value := range one.Identity {
		fields = append(fields, fmt.Sprintf("%s = %q", name, value))
	}
	return "identity = { " + strings.Join(fields, ", ") + " }"
}
