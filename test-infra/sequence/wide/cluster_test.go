package wide

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

// sharedObjects are the role of a read-only identity, and the admission rule that makes an apply fail.
const sharedObjects = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: read-everything}
rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: deny-by-label}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {denied: "true"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE, UPDATE]}]
  validations: [{expression: "false", message: "the test denies this object"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: deny-by-label}
spec: {policyName: deny-by-label, validationActions: [Deny]}
`

const roleBinding = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s-%[2]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[2]s}
subjects: [{kind: ServiceAccount, namespace: %[1]s, name: %[2]s}]
`

// The provider's two identities. Each is a service account that is named after its ClusterRole.
const (
	fullRole     = "cluster-admin"
	readOnlyRole = "read-everything"
)

// A sharedCluster is a control plane that all sequences share. The first sequence that needs it starts it.
type sharedCluster struct {
	// owner is the test whose end stops the control plane.
	owner   *testing.T
	mu      sync.Mutex
	cluster *testcluster.Cluster
}

func (c *sharedCluster) get(t *testing.T) *testcluster.Cluster {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cluster == nil {
		cluster, err := testcluster.StartAudited(t.Context())
		require.NoError(t, err)
		c.owner.Cleanup(func() { require.NoError(c.owner, cluster.Stop()) })
		installSharedObjects(t, cluster)
		c.cluster = cluster
	}
	return c.cluster
}

func installSharedObjects(t *testing.T, cluster *testcluster.Cluster) {
	crd := object{kind: kindCRD, name: "databases." + operatorGroup, sequence: "all"}
	cluster.Apply(t, testcluster.OtherManager, crd.renderJSON(crd.metadata()))
	cluster.Apply(t, testcluster.OtherManager, sharedObjects)

	configMaps := dynamic.NewForConfigOrDie(cluster.Config).Resource(resourceOf(kindConfigMap, "")).Namespace(metav1.NamespaceDefault)
	denied := object{kind: kindConfigMap, name: "probe", denied: true}
	var probe unstructured.Unstructured
	require.NoError(t, probe.UnmarshalJSON([]byte(denied.renderJSON(denied.metadata()))))
	testcluster.Eventually(t, func(attempt *assert.CollectT) {
		_, err := configMaps.Create(t.Context(), &probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		assert.ErrorContains(attempt, err, "the test denies")
	})
}

// A world is one sequence's part of the cluster: the objects that have its label.
type world struct {
	t       *testing.T
	cluster *testcluster.Cluster
	client  dynamic.Interface
	audit   *testcluster.AuditLog
	// home is the namespace that the test makes for the sequence, and the value of the sequence's label.
	home string
	// kubeconfigs has the text of a kubeconfig for each role.
	kubeconfigs map[string]string
}

func newWorld(t *testing.T, cluster *testcluster.Cluster, home string) *world {
	w := &world{t: t, cluster: cluster, client: dynamic.NewForConfigOrDie(cluster.Config), home: home, kubeconfigs: map[string]string{}}
	w.create(object{kind: kindNamespace, name: home, sequence: home}, nil)
	t.Cleanup(w.deleteEverything)
	for _, role := range []string{fullRole, readOnlyRole} {
		cluster.Apply(t, testcluster.OtherManager, fmt.Sprintf(roleBinding, home, role))
		text, err := clientcmd.Write(clientcmdapi.Config{
			Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: cluster.Config.Host, CertificateAuthorityData: cluster.Config.CAData}},
			AuthInfos:      map[string]*clientcmdapi.AuthInfo{role: {Token: cluster.ServiceAccountToken(t, home, role)}},
			Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: role, Namespace: home}},
			CurrentContext: "test",
		})
		require.NoError(t, err)
		w.kubeconfigs[role] = string(text)
	}
	w.audit = cluster.AuditLog(t)
	return w
}

// create makes the object as Helm would have, with an ownerReference if there is an owner.
func (w *world) create(o object, owner *unstructured.Unstructured) {
	metadata := o.metadata()
	if owner != nil {
		metadata["ownerReferences"] = []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())}
	}
	w.cluster.Apply(w.t, "helm", o.renderJSON(metadata))
}

// get returns nil if the object does not exist.
func (w *world) get(o object) *unstructured.Unstructured {
	fields := w.cluster.Get(w.t, o.apiVersion(), o.kind, o.namespace, o.name)
	if fields == nil {
		return nil
	}
	return &unstructured.Unstructured{Object: fields}
}

func (w *world) deleteEverything() {
	for _, live := range w.listAll(w.t) {
		if kinds[live.GetKind()].clusterScoped {
			w.cluster.Delete(w.t, live.GetAPIVersion(), live.GetKind(), "", live.GetName())
		}
	}
}

func (w *world) listAll(t require.TestingT) []unstructured.Unstructured {
	var all []unstructured.Unstructured
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		if name != kindWidget {
			all = append(all, w.listKind(t, name, kinds[name].group)...)
		}
	}
	for _, live := range slices.Clone(all) {
		if live.GetKind() == kindCRD {
			all = append(all, w.listKind(t, kindWidget, object{name: live.GetName()}.definedGroup())...)
		}
	}
	return all
}

func (w *world) listKind(t require.TestingT, kindName, group string) []unstructured.Unstructured {
	// The test's own context has ended by the time that cleanups run.
	list, err := w.client.Resource(resourceOf(kindName, group)).List(context.Background(), metav1.ListOptions{LabelSelector: "sequence=" + w.home})
	if apierrors.IsNotFound(err) {
		return nil
	}
	require.NoError(t, err)
	return list.Items
}

// observe waits until the controllers have done all that follows from the last change, and returns the objects.
func (w *world) observe() map[key]liveObject {
	var all []unstructured.Unstructured
	var lastVersions map[types.UID]string
	testcluster.Eventually(w.t, func(attempt *assert.CollectT) {
		all = w.listAll(attempt)
		versions := map[types.UID]string{}
		for _, live := range all {
			versions[live.GetUID()] = live.GetResourceVersion()
		}
		// The kinds are listed one after another, so only two equal rounds show one moment.
		isSteady := maps.Equal(versions, lastVersions)
		lastVersions = versions
		require.True(attempt, isSteady, "the objects keep changing")
		for _, live := range all {
			require.Nil(attempt, live.GetDeletionTimestamp(), "%s is still being deleted", keyOf(live))
			require.False(attempt, w.collectIfGarbage(attempt, live, versions), "%s has lost its owners", keyOf(live))
			require.False(attempt, isScaling(live), "%s has not got its pods", keyOf(live))
		}
	})
	objects := map[key]liveObject{}
	for _, live := range all {
		objects[keyOf(live)] = summarize(live, all)
	}
	return objects
}

// collectIfGarbage deletes an object whose owners are all gone, as the garbage collector will.
// The garbage collector learns of a new kind only every 30 seconds, which is too long to wait at each step.
func (w *world) collectIfGarbage(t testcluster.TestingT, live unstructured.Unstructured, existing map[types.UID]string) bool {
	owners := live.GetOwnerReferences()
	hasOwner := slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool { return existing[owner.UID] != "" })
	if len(owners) == 0 || hasOwner {
		return false
	}
	objects := w.client.Resource(resourceOf(live.GetKind(), live.GroupVersionKind().Group)).Namespace(live.GetNamespace())
	unchanged := metav1.Preconditions{UID: new(live.GetUID()), ResourceVersion: new(live.GetResourceVersion())}
	require.NoError(t, objects.Delete(w.t.Context(), live.GetName(), metav1.DeleteOptions{Preconditions: &unchanged}))
	return true
}

func isScaling(live unstructured.Unstructured) bool {
	if live.GetKind() != kindStatefulSet {
		return false
	}
	wanted, _, _ := unstructured.NestedInt64(live.Object, "spec", "replicas")
	pods, _, _ := unstructured.NestedInt64(live.Object, "status", "replicas")
	observed, _, _ := unstructured.NestedInt64(live.Object, "status", "observedGeneration")
	return pods != wanted || observed != live.GetGeneration()
}

func keyOf(live unstructured.Unstructured) key {
	return newKey(live.GetKind(), live.GroupVersionKind().Group, live.GetNamespace(), live.GetName())
}

var replicaName = regexp.MustCompile(`^(?:data-)?(statefulset\d+)-(\d+)$`)

func summarize(live unstructured.Unstructured, all []unstructured.Unstructured) liveObject {
	annotations := live.GetAnnotations()
	summary := liveObject{
		uid:        string(live.GetUID()),
		containers: listContainers(live.GetKind(), live.GroupVersionKind().Group, live.GetNamespace()),
		values:     readValues(live),
		fields:     readFields(live.Object),
		isHook:     annotations[hookAnnotation] != "",
		mustStay:   annotations[keepAnnotation] != "" || annotations[crdsAnnotation] != "",
	}
	for _, owner := range live.GetOwnerReferences() {
		for _, other := range all {
			if other.GetUID() == owner.UID {
				summary.owners = append(summary.owners, keyOf(other))
			}
		}
	}
	if match := replicaName.FindStringSubmatch(live.GetName()); match != nil {
		summary.statefulSet = newKey(kindStatefulSet, "apps", live.GetNamespace(), match[1])
		summary.ordinal, _ = strconv.Atoi(match[2])
	}
	return summary
}

// readFields leaves out what controllers and the server change by themselves.
func readFields(tree map[string]any) fields {
	found := fields{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		if path == "status." || path == "metadata.managedFields." || path == "metadata.resourceVersion." {
			return
		}
		switch value := value.(type) {
		case map[string]any:
			for name, below := range value {
				walk(path+name+".", below)
			}
		case []any:
			for index, below := range value {
				walk(path+strconv.Itoa(index)+".", below)
			}
		default:
			found[path[:len(path)-1]] = fmt.Sprint(value)
		}
	}
	walk("", tree)
	return found
}

func readValues(live unstructured.Unstructured) map[string]string {
	values := map[string]string{}
	switch live.GetKind() {
	case kindSecret:
		values, _, _ = unstructured.NestedStringMap(live.Object, "data")
	case kindCRD:
		versions, _, _ := unstructured.NestedSlice(live.Object, "spec", "versions")
		fields, _, _ := unstructured.NestedMap(versions[0].(map[string]any), "schema", "openAPIV3Schema", "properties", "spec", "properties")
		for name, field := range fields {
			values[name] = toJSON(field)
		}
	}
	return values
}

// readProviderWrites returns the objects that the provider has deleted, and those it has written, since the last call.
func (w *world) readProviderWrites() (deleted, written []key) {
	for _, write := range w.audit.ReadWrites(w.t) {
		if write.User != fmt.Sprintf("system:serviceaccount:%s:%s", w.home, fullRole) {
			continue
		}
		if write.Verb == "delete" || write.Verb == "deletecollection" {
			deleted = append(deleted, keyOfWrite(write))
		} else {
			written = append(written, keyOfWrite(write))
		}
	}
	return deleted, written
}

func keyOfWrite(write testcluster.Write) key {
	for name, known := range kinds {
		if resourceOf(name, "").Resource != write.Resource {
			continue
		}
		// The log gives a Namespace its own name as its namespace.
		if known.clusterScoped {
			return newKey(name, write.Group, "", write.Name)
		}
		return newKey(name, write.Group, write.Namespace, write.Name)
	}
	return newKey(write.Resource, write.Group, write.Namespace, write.Name)
}
