package testcluster

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
)

// OtherManager is the field manager of Patch.
const OtherManager = "someone-else"

// TestingT is a *testing.T, or the *assert.CollectT inside Eventually.
type TestingT interface {
	require.TestingT
	Helper()
}

// Apply sends each YAML or JSON document by forced server-side apply, waiting
// for a kind that is not served yet. The objects are not cleaned up.
func (c *Cluster) Apply(t TestingT, manager, documents string) {
	t.Helper()
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(documents), len(documents))
	for {
		var document runtime.RawExtension
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return
		}
		require.NoError(t, err)
		if len(document.Raw) > 0 {
			require.NoError(t, c.apply(manager, document.Raw), "applying %s", document.Raw)
		}
	}
}

func (c *Cluster) apply(manager string, document []byte) error {
	var object unstructured.Unstructured
	if err := object.UnmarshalJSON(document); err != nil {
		return err
	}
	ctx, cancel := requestContext()
	defer cancel()
	var client dynamic.ResourceInterface
	err := poll(ctx, func(context.Context) (err error) {
		client, err = c.resource(object.GetAPIVersion(), object.GetKind(), object.GetNamespace())
		return err
	})
	if err != nil {
		return err
	}
	_, err = client.Apply(ctx, object.GetName(), &object, metav1.ApplyOptions{FieldManager: manager, Force: true})
	return err
}

// Get returns the object, with whole numbers as int64, or nil if it or its kind does not exist.
func (c *Cluster) Get(t TestingT, apiVersion, kind, namespace, name string) map[string]any {
	t.Helper()
	var object *unstructured.Unstructured
	err := c.call(apiVersion, kind, namespace, func(ctx context.Context, client dynamic.ResourceInterface) (err error) {
		object, err = client.Get(ctx, name, metav1.GetOptions{})
		return err
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	require.NoError(t, err, "getting %s %s/%s", kind, namespace, name)
	return object.Object
}

// Patch sends a JSON merge patch as OtherManager.
func (c *Cluster) Patch(t TestingT, apiVersion, kind, namespace, name, patch string, subresources ...string) {
	t.Helper()
	options := metav1.PatchOptions{FieldManager: OtherManager, FieldValidation: metav1.FieldValidationStrict}
	err := c.call(apiVersion, kind, namespace, func(ctx context.Context, client dynamic.ResourceInterface) error {
		_, err := client.Patch(ctx, name, types.MergePatchType, []byte(patch), options, subresources...)
		return err
	})
	require.NoError(t, err, "patching %s %s/%s", kind, namespace, name)
}

// Delete deletes the object if it exists. It does not wait for finalizers or dependents.
func (c *Cluster) Delete(t TestingT, apiVersion, kind, namespace, name string) {
	t.Helper()
	err := c.call(apiVersion, kind, namespace, func(ctx context.Context, client dynamic.ResourceInterface) error {
		return client.Delete(ctx, name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
	})
	if !apierrors.IsNotFound(err) {
		require.NoError(t, err, "deleting %s %s/%s", kind, namespace, name)
	}
}

func (c *Cluster) call(apiVersion, kind, namespace string, request func(context.Context, dynamic.ResourceInterface) error) error {
	client, err := c.resource(apiVersion, kind, namespace)
	if err != nil {
		return err
	}
	ctx, cancel := requestContext()
	defer cancel()
	return request(ctx, client)
}

// resource asks discovery every time, since tests add and remove kinds. A missing kind is a NotFound error.
func (c *Cluster) resource(apiVersion, kind, namespace string) (dynamic.ResourceInterface, error) {
	served, err := c.typed.Discovery().ServerResourcesForGroupVersion(apiVersion)
	if err != nil {
		return nil, err
	}
	groupVersion := schema.FromAPIVersionAndKind(apiVersion, kind).GroupVersion()
	for _, resource := range served.APIResources {
		if resource.Kind != kind || strings.Contains(resource.Name, "/") {
			continue
		}
		client := c.dynamic.Resource(groupVersion.WithResource(resource.Name))
		if resource.Namespaced {
			return client.Namespace(cmp.Or(namespace, metav1.NamespaceDefault)), nil
		}
		return client, nil
	}
	return nil, apierrors.NewNotFound(schema.GroupResource{Resource: "kind"}, apiVersion+" "+kind)
}
