package testcluster

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
)

// StandInScheduler is the schedulerName that pods get in a namespace from Cluster.Namespace. No real
// scheduler answers to it, so the pods stay off real nodes, and only package kubelet binds them.
const StandInScheduler = "kubemorph-stand-in"

const (
	standInLabel  = "kubemorph.test/stand-in"
	standInPolicy = `
apiVersion: %[1]s
kind: MutatingAdmissionPolicy
metadata: {name: %[2]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {%[3]s: "true"}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  matchConditions: [{name: default, expression: "object.spec.schedulerName == 'default-scheduler'"}]
  reinvocationPolicy: Never
  mutations:
    - patchType: JSONPatch
      jsonPatch: {expression: "[JSONPatch{op: 'replace', path: '/spec/schedulerName', value: '%[2]s'}]"}
---
apiVersion: %[1]s
kind: MutatingAdmissionPolicyBinding
metadata: {name: %[2]s}
spec: {policyName: %[2]s}
`
)

// Local returns a cluster whose API server can reach a port that the test opens on loopback.
// That is the shared one, unless it is kind's or another's; then the test gets one of its own.
func Local(t testing.TB) *Cluster {
	t.Helper()
	if c := Shared(t); c.isLocal(t) {
		return c
	}
	c, err := Start(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Stop()) })
	return c
}

// isLocal tells a control plane from Start, here or in another process, by its Service range.
func (c *Cluster) isLocal(t testing.TB) bool {
	t.Helper()
	var service *corev1.Service
	require.NoError(t, poll(t.Context(), func(ctx context.Context) (err error) {
		service, err = c.typed.CoreV1().Services(metav1.NamespaceDefault).Get(ctx, "kubernetes", metav1.GetOptions{})
		return err
	}))
	return net.ParseIP(service.Spec.ClusterIP).IsLoopback()
}

// keepOffRealNodes returns once the namespace's new pods get StandInScheduler. The policy that sees
// to it is left in the cluster, since other test processes share it.
func (c *Cluster) keepOffRealNodes(t testing.TB, namespace string) {
	t.Helper()
	if c.getsStandInScheduler(t.Context(), namespace) == nil {
		return
	}
	api := c.servedPolicyAPI(t)
	if api == "" {
		require.True(t, c.isLocal(t), "a cluster with a scheduler needs MutatingAdmissionPolicy turned on, to keep test pods off its nodes")
		return
	}
	c.Apply(t, fixtureManager, fmt.Sprintf(standInPolicy, api, StandInScheduler, standInLabel))
	require.NoError(t, poll(t.Context(), func(ctx context.Context) error { return c.getsStandInScheduler(ctx, namespace) }))
}

// servedPolicyAPI is the API version of MutatingAdmissionPolicy, or empty if the cluster lacks the kind.
func (c *Cluster) servedPolicyAPI(t testing.TB) string {
	t.Helper()
	info, err := c.typed.Discovery().ServerVersion()
	require.NoError(t, err)
	api := cmp.Or(mutatingPolicyAPI(version.MustParseGeneric(info.GitVersion)), "admissionregistration.k8s.io/v1")
	_, err = c.resource(api, "MutatingAdmissionPolicy", "")
	if apierrors.IsNotFound(err) {
		return ""
	}
	require.NoError(t, err)
	return api
}

func (c *Cluster) getsStandInScheduler(ctx context.Context, namespace string) error {
	pod, err := c.typed.CoreV1().Pods(namespace).Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "probe"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "example.test/probe"}}},
	}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err == nil && pod.Spec.SchedulerName != StandInScheduler {
		return fmt.Errorf("a pod in %s gets the scheduler %s", namespace, pod.Spec.SchedulerName)
	}
	return err
}
