package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
)

// spread lets a test write nested blocks on one line, with ";" between arguments.
var spread = strings.NewReplacer(" { ", " {\n", "; ", "\n", " }", "\n}").Replace

// The same pod template, as a typed resource and as a manifest.
const (
	typedTemplate = `template { metadata { labels = { app = "it" } }; spec { container { name = "main"; image = "example.test/app:1"
  env { name = "CPU"; value_from { resource_field_ref { resource = "limits.cpu" } } }; env_from { secret_ref { name = "s" } }
  security_context { run_as_user = 1 }; volume_mount { name = "work"; mount_path = "/work" } }
  security_context { supplemental_groups = [1, 2, 3] }; toleration { key = "k"; value = "v" }
  volume { name = "work"; config_map { name = "work" } } } }`
	writtenTemplate = `template = { metadata = { labels = { app = "it" } }, spec = {
  containers = [{ name = "main", image = "example.test/app:1", securityContext = { runAsUser = 1 }, envFrom = [{ secretRef = { name = "s" } }],
    env = [{ name = "CPU", valueFrom = { resourceFieldRef = { resource = "limits.cpu" } } }], volumeMounts = [{ name = "work", mountPath = "/work" }] }]
  securityContext = { supplementalGroups = [1, 2, 3] }, tolerations = [{ key = "k", value = "v" }], volumes = [{ name = "work", %s }] } }`
)

func TestMovingATypedWorkloadToAManifestKeepsItsPodTemplate(t *testing.T) {
	underBoth(t, func(t *testing.T, s *scene) {
		s.UsePeer(peer, "3.1.0")
		s.file("providers.tf", "%s", spread(`terraform { required_providers { kubernetes = { source = "`+cli.Source+`" }; old = { source = "`+peer+`" } } }
provider "kubernetes" { config_path = "@KUBECONFIG@" }
provider "old" { config_path = "@KUBECONFIG@" }`))
		s.config("%s", spread(`resource "kubernetes_stateful_set" "it" { provider = old; wait_for_rollout = false; metadata { name = "it"; namespace = "@NS@" }
  spec { replicas = 0; service_name = "it"; selector { match_labels = { app = "it" } }; `+typedTemplate+`
  volume_claim_template { metadata { name = "data" }; spec { access_modes = ["ReadWriteOnce"]; resources { requests = { storage = "1Gi" } } } } } }`))
		s.Apply()
		set := s.it("apps/v1", "StatefulSet")
		uid, template := set.uid(), set.at("spec.template")
		write := func(minReady int, volume string) {
			s.manifest("apps/v1", "StatefulSet", fmt.Sprintf(`spec = { replicas = 0, minReadySeconds = %d, serviceName = "it", selector = { matchLabels = { app = "it" } }
  volumeClaimTemplates = [{ metadata = { name = "data" }, spec = { accessModes = ["ReadWriteOnce"], resources = { requests = { storage = "1Gi" } } } }]
  `+writtenTemplate+` }`, minReady, volume))
		}

		s.file("moved.tf", "%s", spread(`moved { from = kubernetes_stateful_set.it; to = kubernetes_manifest.m }`))
		for minReady := range 2 {
			write(minReady+1, `configMap = { name = "work" }`)
			assert.NotRegexp(t, `- automountServiceAccountToken`, s.Plan().Output)
			s.Apply()
			s.RequireEmptyPlan()
			assert.Equal(t, template, set.at("spec.template"))
		}
		s.Write("moved.tf", "")
		s.UseProvider(cli.Source)
		write(2, `emptyDir = {}`)
		s.settles()
		set.has("spec.template.spec.volumes", `[{"name": "work", "emptyDir": {}}]`)
		assert.Equal(t, uid, set.uid())
	})
}
