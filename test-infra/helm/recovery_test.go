package helm

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/kubelet"
)

func TestAFailedInstallIsFinishedWithTheObjectsThatItMade(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		s := newSite(t, w, keptPassword, deployment)
		kubelet.Run(t, s.cluster, s.namespace)
		s.release(`maps: [first], replicas: 1, image: ` + kubelet.Invalid)
		assert.Regexp(t, `Deployment \S+/web.*InvalidImageName`, s.ApplyFails().Flat())
		survived := s.remember("secret/login", "deployment/web")

		s.release("maps: [second]")
		assert.Regexp(t, `will delete 1 object, ConfigMap \S+/first`, s.Apply().Flat())
		survived()
		assert.False(t, s.exists("configmap/first"))
		assert.Equal(t, "failed deployed", s.revisions())
		s.RequireEmptyPlan()
	})
}

func TestAtomicAndCleanupOnFailUndoAllButData(t *testing.T) {
	s := under(t, "terraform", claim, failingHook)
	kubelet.Run(t, s.cluster, s.namespace)
	s.cluster.Apply(t, "test", fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %[1]s}, spec: {storageClassName: none, accessModes: [ReadWriteOnce],
  capacity: {storage: 1Gi}, hostPath: {path: /none}, claimRef: {namespace: %[1]s, name: ledger}}}`, s.namespace))
	s.release("value: one, fails: true", "atomic = true")
	assert.Contains(t, s.ApplyFails().Flat(), "The release was uninstalled")
	assert.Empty(t, s.StateList())
	assert.False(t, s.exists("configmap/settings"))

	s.release("value: one, maps: [old]", "atomic = true")
	s.Apply()
	s.release("value: two, maps: [new], ledger: true, fails: true", "atomic = true")
	assert.Regexp(t, `were kept, among them PersistentVolumeClaim.*was rolled back`, s.ApplyFails().Flat())
	assert.Equal(t, "one", s.value())
	assert.Equal(t, []bool{true, false, true}, []bool{s.exists("configmap/old"), s.exists("configmap/new"), s.exists("pvc/ledger")})
	assert.Equal(t, "superseded failed deployed", s.revisions())

	s.release("value: two, maps: [old, new], ledger: true, fails: true", "cleanup_on_fail = true")
	s.ApplyFails()
	assert.Equal(t, "two", s.value())
	assert.Equal(t, []bool{true, false, true}, []bool{s.exists("configmap/old"), s.exists("configmap/new"), s.exists("pvc/ledger")})
	s.release("value: one, maps: [old]")
	assert.Regexp(t, `Data would be lost: PersistentVolumeClaim`, s.PlanFails().Flat())
}

func TestARevertTakesBackAnUpgradeWhoseStateWasLost(t *testing.T) {
	s := under(t, "tofu")
	s.release("value: one")
	s.Apply()
	earlier := s.state()
	s.release("value: two, maps: [added]")
	s.Apply()
	s.Write("terraform.tfstate", earlier)

	s.release("value: one")
	s.Apply()
	assert.Equal(t, "one", s.value())
	assert.False(t, s.exists("configmap/added"))
	s.RequireEmptyPlan()
}

func TestAReplacementKeepsDataAndARenameNeedsLeaveToLoseIt(t *testing.T) {
	s := under(t, "terraform", claim, keptPassword)
	s.release("ledger: true", "wait = false")
	s.Apply()
	survived, password, first := s.remember("pvc/ledger"), s.field("secret/login", ".data.password"), s.field("configmap/settings", ".metadata.uid")
	s.Apply("-replace", address)
	survived()
	assert.Equal(t, password, s.field("secret/login", ".data.password"))
	assert.NotEqual(t, first, s.field("configmap/settings", ".metadata.uid"))
	s.RequireEmptyPlan()

	allowed := fmt.Sprintf(`allow_data_loss = ["PersistentVolumeClaim/%s/ledger"]`, s.namespace)
	s.releaseNamed("renamed", "", "wait = false")
	assert.Contains(t, s.PlanFails().Flat(), allowed)
	s.releaseNamed("renamed", "", "wait = false", allowed)
	s.use(own3, `protected_kinds = ["PersistentVolumeClaim"]`)
	assert.Contains(t, s.PlanFails().Flat(), "protected_kinds")
	s.use(own3, "")
	s.Apply()
	assert.False(t, s.exists("pvc/ledger"))
	assert.Equal(t, "renamed\n", s.helm("list", "--short"))
}

func TestWhatIsSomebodyElsesIsTakenOnlyWhenAskedAndThenLeftToTheTaker(t *testing.T) {
	s := under(t, "terraform")
	s.kubectl("create", "configmap", "settings", "--from-literal", "value=theirs")
	s.release("value: one")
	assert.Contains(t, s.ApplyFails().Flat(), "set take_ownership = true")
	assert.Empty(t, s.kubectl("get", "secrets", "--output", "name"))
	s.release("value: one", "take_ownership = true")
	s.Apply()

	second := newSite(t, cli.NewEmpty(t, "tofu"))
	second.namespace = s.namespace
	second.release("value: two")
	assert.Contains(t, second.ApplyFails().Flat(), "upgrade_install = true")
	second.release("value: two", "upgrade_install = true")
	second.Apply()

	s.release("value: three")
	assert.Contains(t, s.ApplyFails().Flat(), "Another resource has adopted the release")
	s.Destroy()
	assert.Equal(t, "two", s.value())
	second.RequireEmptyPlan()
}

func TestAnUnknownConnectionDropsNothingAndInstallsInARebuiltCluster(t *testing.T) {
	t.Parallel()
	cli.Each(t, func(t *testing.T, w *cli.Workspace) {
		s := newSite(t, w)
		rebuild := func(edition int) {
			s.Write("cluster.tf", fmt.Sprintf("resource \"terraform_data\" \"cluster\" {\ninput = %q\ntriggers_replace = %d\n}\n", s.cluster.Kubeconfig, edition))
		}
		s.connect(own3, "terraform_data.cluster.output", "")
		rebuild(1)
		s.release("value: one, maps: [old]")
		s.Apply()

		rebuild(2)
		s.release("value: two")
		assert.Regexp(t, `may delete up to 2 objects`, s.Apply().Flat())
		require.False(t, s.exists("configmap/old"))

		s.helm("uninstall", "shop")
		rebuild(3)
		s.Apply()
		assert.Equal(t, "two", s.value())
		s.RequireEmptyPlan()
	})
}

func TestACreateThatWasRolledBackIsTriedAgainAsAnUpgrade(t *testing.T) {
	s := under(t, "terraform", keptPassword, failingHook)
	kubelet.Run(t, s.cluster, s.namespace)
	s.helm("install", "shop", "./chart", "--set", "value=one")
	survived := s.remember("secret/login", "configmap/settings")
	s.release("value: two, fails: true", "upgrade_install = true", "atomic = true")
	s.ApplyFails()
	s.ApplyFails()
	survived()
	assert.Equal(t, "one", s.value())
}

func TestAReplacementThatFailsBeforeItsRevisionStaysInTheState(t *testing.T) {
	s := under(t, "tofu")
	s.release("value: one")
	s.Apply()
	s.release("value: one", `postrender = { binary_path = "false" }`)
	s.ApplyFails("-replace", address)
	s.Destroy()
	assert.False(t, s.exists("configmap/settings"))
}

func TestARenamedBlockLeavesTheReleaseInstalled(t *testing.T) {
	s := under(t, "terraform")
	s.Write("chart/templates/0.yaml", `{apiVersion: batch/v1, kind: Job, metadata: {name: bye, annotations: {helm.sh/hook: pre-delete}},
  spec: {completions: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: example.test/task}]}}}}`)
	for _, label := range []string{"it", "renamed"} {
		s.Write("main.tf", fmt.Sprintf("resource helm_release %s {\nname = \"shop\"\nnamespace = %q\nchart = \"./chart\"\nupgrade_install = true\n}", label, s.namespace))
		s.Apply()
	}
	assert.True(t, s.exists("configmap/settings"))
	s.RequireEmptyPlan()
}
