package typed

import (
	"context"
	"errors"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/ownership"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/attr"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/typed/overlay"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file converts between a kind's arguments and its object, overlay included.

// typedManager writes for the typed resources. It is not object.DefaultManager, since an apply removes
// what its manager owns and does not send, and other resources set parts of the same objects under that name.
const typedManager = "terraform-provider-kubernetes"

// isTypedManager also holds for the names that hashicorp/kubernetes writes under.
func isTypedManager(m ownership.Manager) bool {
	return strings.HasPrefix(m.Name, typedManager) || m.Name == "HashiCorp"
}

func (k *kind) specOf(manifest map[string]any) object.Spec {
	return object.Spec{Manifest: manifest, Method: object.CreateOrPatch, Manager: typedManager, Words: object.TypedVocabulary(k.arguments().Argument)}
}

// changeRequest returns what is asked of the engine. Prior is nil for a new resource.
func (k *kind) changeRequest(spec object.Spec, prior *object.Prior, private privateData) change.Request {
	request := change.ForObject(typePrefix+k.kind, spec, prior)
	request.Ownership = change.Ownership{Policy: k.deletion, AdoptionID: private.AdoptionID}
	request.RefreshSkipped = private.RefreshSkipped
	for key, recorded := range request.Recorded {
		recorded.Run, recorded.Expired = private.Run, private.Expired
		request.Recorded[key] = recorded
	}
	// These types plan a create without the cluster too; see checkValidity.
	request.SkipsCreateDryRun = true
	return request
}

// storedRequest returns a resource of the state as the engine knows it.
func (k *kind) storedRequest(record object.Record, private privateData) change.Request {
	return k.changeRequest(k.specOf(object.WithName(nil, record.Ref)), &object.Prior{Record: record}, private)
}

// buildObject returns the Kubernetes object for the arguments, without the overlay.
func (k *kind) buildObject(ref cluster.Ref, arguments map[string]any, written attr.ExplicitlySet) map[string]any {
	object := object.WithName(k.arguments().Object(arguments, written), ref)
	if k.send != nil {
		k.send(object, arguments)
	}
	return object
}

// schemaOverlay is an overlay with the schema that it merges by.
type schemaOverlay struct {
	overlay.Overlay
	schema *openapi.Schema
}

// loadOverlay parses an overlay. It fetches the kind's schema only if the overlay is not blank.
func loadOverlay(ctx context.Context, c *session.Cluster, ref cluster.Ref, text string) (l schemaOverlay, err error) {
	l.Overlay, err = overlay.Parse(text)
	if err != nil || l.IsBlank() {
		return l, err
	}
	handle, err := c.Open(ctx, ref)
	if err == nil {
		l.schema, err = c.Schema(ctx, handle.Resource)
	}
	if err == nil && l.schema == nil {
		err = errors.New("overlay needs the kind's OpenAPI schema to merge lists, and the cluster does not serve it to this user")
	}
	return l, object.Explain(err, ref, "given its overlay")
}

func (l schemaOverlay) mergeOver(object map[string]any) (map[string]any, error) {
	if l.IsBlank() {
		return object, nil
	}
	return l.Over(object, l.schema)
}

// argumentsFromLive returns the arguments that describe a live object. A field that the overlay sets keeps its value
// from prior.
func (k *kind) argumentsFromLive(live, prior map[string]any, written attr.ExplicitlySet, l schemaOverlay, settings session.Settings) map[string]any {
	return k.argumentsFromLiveByAuthors(attr.AuthorsOf(live, isTypedManager), live, prior, written, l, settings)
}

func (k *kind) argumentsFromLiveByAuthors(authors attr.Authors, live, prior map[string]any, written attr.ExplicitlySet, l schemaOverlay, settings session.Settings) map[string]any {
	if !l.IsBlank() {
		live = l.Under(live, k.buildObject(cluster.RefOf(live), prior, written), l.schema)
	}
	live = payload.Object(payload.NFC(live))
	shown := k.arguments().Show(live, prior, authors)
	hideUnmanagedMetadata(shown, prior, settings)
	if k.show != nil {
		k.show(shown, live, prior)
	}
	return shown
}
