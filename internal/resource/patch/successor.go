package patch

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// This file hands the original values from a replaced patch to its replacement.
//
// After a rename, or under create_before_destroy, the new patch may be created before the old patch is deleted. The new
// patch then records the old patch's values as the originals. Only the old patch's delete knows the true originals, and
// by then Terraform has stored the new patch's state.
//
// So the delete writes the true originals to an annotation on the object. The annotation is encrypted with the new
// patch's key, because the values may be a Secret's.

// newPatch is a patch that this run has created.
type newPatch struct {
	spec   Spec
	record Record
	body   map[string]any
}

type newPatches struct {
	mu       sync.Mutex
	byObject map[cluster.Ref][]newPatch
}

const keySize = 32

// registerNewPatch records a new patch in the session, so that this run's deletes can find it. It returns the record
// with the cluster's identity and a new encryption key.
func registerNewPatch(ctx context.Context, c *session.Cluster, spec Spec, record Record, body map[string]any) Record {
	record.Record = record.InCluster(ctx, c, object.Record{})
	record.Key = make([]byte, keySize)
	_, _ = rand.Read(record.Key) // It never fails.
	all := session.Shared[newPatches](&c.Slots)
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byObject == nil {
		all.byObject = map[cluster.Ref][]newPatch{}
	}
	all.byObject[record.Ref.AnyVersion()] = append(all.byObject[record.Ref.AnyVersion()], newPatch{spec, record, body})
	return record
}

func newPatchesOn(c *session.Cluster, ref cluster.Ref) []newPatch {
	all := session.Shared[newPatches](&c.Slots)
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.Clone(all.byObject[c.Placed(ref)])
}

// changeBeforeNewPatches returns a change that takes effect as if it had come before the new patches. It reverts the
// new patches, makes the change, and applies the new patches again.
func changeBeforeNewPatches(patches []newPatch, change func(object.Draft) (map[string]any, error)) func(object.Draft) (map[string]any, error) {
	return func(d object.Draft) (map[string]any, error) {
		for _, p := range slices.Backward(patches) {
			prior := &Prior{Manifest: p.spec.Manifest, Record: p.record.withOriginalsFrom(d.Live)}
			lifting := object.Draft{Ref: d.Ref, Live: d.Live, Schema: d.Schema, Before: p.body, Body: map[string]any{}}
			d.Live = computePatchedObject(Spec{Spec: object.Spec{Manager: p.spec.Manager}}, prior, lifting, attemptResult{}).object
		}
		changed, err := change(d)
		if err != nil {
			return nil, err
		}
		for _, p := range patches {
			laid := computePatchedObject(p.spec, nil, object.Draft{Ref: d.Ref, Live: changed, Schema: d.Schema, Body: p.body}, attemptResult{})
			changed = p.record.withOriginalsAnnotation(laid.object, laid.memory)
		}
		return changed, nil
	}
}

// originalsAnnotationKey returns the key of the annotation that holds the original values for this patch.
func (r Record) originalsAnnotationKey() string {
	digest := sha256.Sum256(r.Key)
	return fmt.Sprintf("kubemorph/originals-%x", digest[:4])
}

// newCipher returns the cipher for the originals annotation, or nil for a patch that has no key.
func (r Record) newCipher() cipher.AEAD {
	block, err := aes.NewCipher(r.Key)
	if err != nil {
		return nil
	}
	// Ignore the error, which occurs only for a block cipher other than AES.
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}

// withOriginalsAnnotation returns the object with the memory encrypted in this patch's annotation. It adds no
// annotation if the record already has the same memory.
func (r Record) withOriginalsAnnotation(live map[string]any, memory Memory) map[string]any {
	// Ignore the errors, because a Memory holds only JSON trees.
	text, _ := json.Marshal(memory)
	own, _ := json.Marshal(r.Memory)
	if r.newCipher() == nil || bytes.Equal(text, own) {
		return live
	}
	encrypted := r.newCipher().Seal(nil, nil, text, nil)
	annotation := base64.StdEncoding.EncodeToString(encrypted)
	return payload.With(live, annotation, "metadata", "annotations", r.originalsAnnotationKey())
}

// withOriginalsFrom returns the record with the memory from this patch's annotation, if the live object has that
// annotation.
func (r Record) withOriginalsFrom(live map[string]any) Record {
	sealed, err := base64.StdEncoding.DecodeString(payload.Text(live, "metadata", "annotations", r.originalsAnnotationKey()))
	if err != nil || r.newCipher() == nil {
		return r
	}
	// Ignore the error. A missing or damaged annotation decrypts to no text, which fails to decode below.
	text, _ := r.newCipher().Open(nil, nil, sealed, nil)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var inherited Memory
	if decoder.Decode(&inherited) == nil {
		r.Memory = inherited
	}
	return r
}

// withoutOriginalsAnnotation returns the live object without this patch's annotation. The patch's next record stores
// the memory instead.
func (r Record) withoutOriginalsAnnotation(live map[string]any) map[string]any {
	if r.Key == nil || payload.At(live, "metadata", "annotations", r.originalsAnnotationKey()) == nil {
		return live
	}
	return payload.Without(live, "metadata", "annotations", r.originalsAnnotationKey())
}
