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

// A renamed patch, or one under create_before_destroy, may be created before the old one is deleted. It then finds the old one's
// values, and takes them for the originals. Only the old one's delete knows better, and Terraform has stored the new state by then.
// So that delete leaves the true originals on the object, in an annotation that only the new patch can decrypt: they may be a Secret's.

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

// registerNewPatch tells the run's deletes of a new patch, and returns the record with all that the patch needs to inherit from them.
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

// changeBeforeNewPatches returns a change that is made as if it had come before the new patches: it lifts them, makes the change, and lays them on again.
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

// originalsAnnotationKey returns the key of the annotation that holds this patch's inheritance.
func (r Record) originalsAnnotationKey() string {
	digest := sha256.Sum256(r.Key)
	return fmt.Sprintf("kubemorph/originals-%x", digest[:4])
}

// newCipher returns nil for a patch that has no key.
func (r Record) newCipher() cipher.AEAD {
	block, err := aes.NewCipher(r.Key)
	if err != nil {
		return nil
	}
	// The block is AES, which is all that this asks.
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}

// withOriginalsAnnotation returns the object with a memory for this patch to take over, if that differs from the one that it has.
func (r Record) withOriginalsAnnotation(live map[string]any, memory Memory) map[string]any {
	// Both are JSON trees.
	text, _ := json.Marshal(memory)
	own, _ := json.Marshal(r.Memory)
	if r.newCipher() == nil || bytes.Equal(text, own) {
		return live
	}
	return payload.With(live, base64.StdEncoding.EncodeToString(r.newCipher().Seal(nil, nil, text, nil)), "metadata", "annotations", r.originalsAnnotationKey())
}

// withOriginalsFrom returns the record with the memory that a predecessor has left on the object, if there is one.
func (r Record) withOriginalsFrom(live map[string]any) Record {
	sealed, err := base64.StdEncoding.DecodeString(payload.Text(live, "metadata", "annotations", r.originalsAnnotationKey()))
	if err != nil || r.newCipher() == nil {
		return r
	}
	// An annotation that is missing or damaged opens as no text.
	text, _ := r.newCipher().Open(nil, nil, sealed, nil)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var inherited Memory
	if decoder.Decode(&inherited) == nil {
		r.Memory = inherited
	}
	return r
}

// withoutOriginalsAnnotation removes the annotation. The patch's next record has the memory itself.
func (r Record) withoutOriginalsAnnotation(live map[string]any) map[string]any {
	if r.Key == nil || payload.At(live, "metadata", "annotations", r.originalsAnnotationKey()) == nil {
		return live
	}
	return payload.Without(live, "metadata", "annotations", r.originalsAnnotationKey())
}
