package sequence

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// The policies stand for the whole test, and an object calls on them by an annotation.
// So no step has to wait for a policy to take effect.
const (
	admissionGroup = "admissionregistration.k8s.io"
	// admittedPath is the label that puts a Namespace under the policies. Its value is the shared namespace's name.
	admittedPath = "metadata.labels.admission"
	denyPath     = "metadata.annotations.deny"
	intervalPath = "metadata.annotations.interval"

	denyWrites  = `"writes"`
	denyUpdates = `"updates"`
	denyCreates = `"creates"`
	forbid      = `"forbidden"`

	denyingSpec = `
  matchConditions: [{name: asked, expression: 'has(object.metadata.annotations) && "deny" in object.metadata.annotations'}]
  variables: [{name: deny, expression: object.metadata.annotations.deny}]
  validations:
  - {expression: 'variables.deny != "writes"', message: 'an image tag is immutable here'}
  - {expression: 'variables.deny != "updates" || request.operation != "UPDATE"', message: 'spec: Invalid value: "a": field is immutable'}
  - {expression: 'variables.deny != "creates" || request.operation != "CREATE"', message: 'pin the image'}
  - {expression: 'variables.deny != "forbidden"', reason: Forbidden, message: 'this may not change once set'}`

	mutatingSpec = `
  reinvocationPolicy: Never
  matchConditions:
  - name: short
    expression: 'has(object.metadata.annotations) && "interval" in object.metadata.annotations && object.metadata.annotations.interval.endsWith("h")'
  mutations:
  - patchType: JSONPatch
    jsonPatch: {expression: '[JSONPatch{op: "replace", path: "/metadata/annotations/interval", value: object.metadata.annotations.interval + "0m0s"}]'}`

	policyTemplate = `
apiVersion: %[1]s
kind: %[2]s
metadata: {name: %[3]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {admission: %[3]s}}
    resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], scope: Namespaced, operations: [CREATE, UPDATE]}]%[4]s
---
apiVersion: %[1]s
kind: %[2]sBinding
metadata: {name: %[3]s}
spec: {policyName: %[3]s, %[5]s}
`
)

// installAdmission returns a knob whose values admission rewrites, on a server that has mutating policies.
func installAdmission(t *testing.T, cluster *testcluster.Cluster, namespace string) knob {
	install := func(apiVersion, kind, spec, binding string) {
		cluster.Apply(t, "admission", fmt.Sprintf(policyTemplate, apiVersion, kind, namespace, spec, binding))
		t.Cleanup(func() {
			cluster.Delete(t, apiVersion, kind+"Binding", "", namespace)
			cluster.Delete(t, apiVersion, kind, "", namespace)
		})
	}
	install(admissionGroup+"/v1", "ValidatingAdmissionPolicy", denyingSpec, "validationActions: [Deny]")
	interval := knobOf(intervalPath, `"1h"`, `"2h"`, `"5m"`, `null`)
	if apiVersion := mutatingPolicyVersion(t, cluster); apiVersion != "" {
		install(apiVersion, "MutatingAdmissionPolicy", mutatingSpec, "")
		interval.mutate = spellOutHours
	}
	return interval
}

func spellOutHours(value any) any {
	if interval, ok := value.(string); ok && strings.HasSuffix(interval, "h") {
		return interval + "0m0s"
	}
	return value
}

// mutatingPolicyVersion is "" where the server has no such policies, as before Kubernetes 1.32.
func mutatingPolicyVersion(t *testing.T, cluster *testcluster.Cluster) string {
	_, lists, err := discovery.NewDiscoveryClientForConfigOrDie(cluster.Config).ServerGroupsAndResources()
	if !discovery.IsGroupDiscoveryFailedError(err) {
		require.NoError(t, err)
	}
	for _, list := range lists {
		if slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Kind == "MutatingAdmissionPolicy" }) {
			return list.GroupVersion
		}
	}
	t.Log("this server has no MutatingAdmissionPolicy, so admission only denies")
	return ""
}

// awaitAdmission returns once both policies act on a kind that needs no more than metadata.
// The mutating one learns of a custom kind some seconds after it is served.
func awaitAdmission(n namespace, apiVersion, kind string, interval knob) {
	r := ref{apiVersion: apiVersion, kind: kind, name: "probe"}
	probe := parse(n.t, fmt.Sprintf(`{"apiVersion": %q, "kind": %q, "metadata": {"name": %q}}`, apiVersion, kind, r.name))
	denied := asObject(with(probe, pathOf(n.t, denyPath), parse(n.t, denyWrites)))
	mutated := asObject(with(probe, pathOf(n.t, intervalPath), "1h"))
	dryRun := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
	testcluster.Eventually(n.t, func(t *assert.CollectT) {
		_, err := n.resource(r).Create(n.t.Context(), denied, dryRun)
		require.ErrorContains(t, err, "immutable here")
		answer, err := n.resource(r).Create(n.t.Context(), mutated, dryRun)
		require.NoError(t, err)
		assert.Equal(t, interval.stored("1h"), interval.live(answer.Object))
	})
}
