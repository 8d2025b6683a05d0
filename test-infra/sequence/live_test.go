package sequence

import (
	"cmp"
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

const namespaceKind = "Namespace"

// ref names an object. Its namespace is "" for the one that all sequences share.
type ref struct{ apiVersion, kind, namespace, name string }

// home is the Namespace that a sequence made for the object. No snapshot has the shared one.
func (r ref) home() ref { return ref{apiVersion: "v1", kind: namespaceKind, name: r.namespace} }

// holdsData reports whether deleting the object loses more than its manifest can bring back.
func (r ref) holdsData() bool { return r.kind == namespaceKind || r.kind == claimKind }

func (r ref) String() string { return r.kind + " " + r.name }

// liveObject is an object as the server had it at one moment.
type liveObject struct {
	ref
	uid         string
	terminating bool
	owners      []string
	tree        any
}

// snapshot is all the objects of a sequence at one moment.
type snapshot map[ref]*liveObject

// keeps reports whether the object with that uid is there to stay. One whose owners have all gone, or
// whose Namespace is terminating, is not. So no check has to wait for a controller.
func (s snapshot) keeps(uid string) bool {
	found := s.find(uid)
	if found == nil || found.terminating {
		return false
	}
	if home := s[found.home()]; home != nil && home.terminating {
		return false
	}
	return len(found.owners) == 0 || slices.ContainsFunc(found.owners, func(owner string) bool { return s.find(owner) != nil })
}

func (s snapshot) find(uid string) *liveObject {
	for _, live := range s {
		if live.uid == uid {
			return live
		}
	}
	return nil
}

// namespace reads and writes behind the provider's back.
type namespace struct {
	t      *testing.T
	client dynamic.Interface
	name   string
}

func (n namespace) resource(r ref) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(r.apiVersion, r.kind))
	if r.kind == namespaceKind {
		return n.client.Resource(resource)
	}
	return n.client.Resource(resource).Namespace(cmp.Or(r.namespace, n.name))
}

// get returns nil if there is no such object.
func (n namespace) get(r ref) *liveObject {
	found, err := n.resource(r).Get(n.t.Context(), r.name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	require.NoError(n.t, err)
	live := &liveObject{ref: r, uid: string(found.GetUID()), terminating: found.GetDeletionTimestamp() != nil, tree: parse(n.t, spell(n.t, found))}
	for _, owner := range found.GetOwnerReferences() {
		live.owners = append(live.owners, string(owner.UID))
	}
	return live
}

func (n namespace) snapshot(refs []ref) snapshot {
	all := snapshot{}
	for _, r := range refs {
		if live := n.get(r); live != nil {
			all[r] = live
		}
	}
	return all
}

func asObject(tree any) *unstructured.Unstructured {
	fields, _ := tree.(map[string]any)
	return &unstructured.Unstructured{Object: fields}
}

func (n namespace) create(r ref, manager string, tree any) {
	_, err := n.resource(r).Create(n.t.Context(), asObject(tree), metav1.CreateOptions{FieldManager: manager})
	require.NoError(n.t, err)
}

// set stores a value by an update, as kubectl edit and most controllers do. Nil removes it.
func (n namespace) set(r ref, manager, path string, value any) {
	require.NoError(n.t, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		live := n.get(r)
		require.NotNil(n.t, live, "%s is gone", r)
		_, err := n.resource(r).Update(n.t.Context(), asObject(with(live.tree, pathOf(n.t, path), value)), metav1.UpdateOptions{FieldManager: manager})
		return err
	}))
}

func (n namespace) scale(r ref, manager, count string) {
	patch := []byte(`{"spec": {"replicas": ` + count + `}}`)
	_, err := n.resource(r).Patch(n.t.Context(), r.name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: manager}, "scale")
	require.NoError(n.t, err)
}

// delete does not wait for finalizers. It works in a cleanup too, when the test's context has ended.
func (n namespace) delete(r ref) {
	err := n.resource(r).Delete(context.WithoutCancel(n.t.Context()), r.name, metav1.DeleteOptions{})
	if !apierrors.IsNotFound(err) {
		require.NoError(n.t, err)
	}
}

// release takes all finalizers off the object, if it exists. It works in a cleanup too.
func (n namespace) release(r ref) {
	patch := []byte(`{"metadata": {"finalizers": null}}`)
	_, err := n.resource(r).Patch(context.WithoutCancel(n.t.Context()), r.name, types.MergePatchType, patch, metav1.PatchOptions{})
	if !apierrors.IsNotFound(err) {
		require.NoError(n.t, err)
	}
}

func (n namespace) remove(r ref) {
	n.delete(r)
	if n.get(r) == nil {
		return
	}
	testcluster.Eventually(n.t, func(t *assert.CollectT) {
		_, err := n.resource(r).Get(n.t.Context(), r.name, metav1.GetOptions{})
		assert.True(t, apierrors.IsNotFound(err), "%s is still there: %v", r, err)
	})
}
