package kubelet

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typed "k8s.io/client-go/kubernetes/typed/core/v1"
)

// event is what an Event says. fieldPath names the container, if it is about one.
type event struct{ kind, reason, message, fieldPath string }

// recorder writes Events before it returns. client-go's own queues them, which would lose their order with the status.
type recorder struct {
	client typed.EventInterface
	sent   map[podEvent]*corev1.Event
}

type podEvent struct {
	pod types.UID
	event
}

func newRecorder(client typed.EventInterface) *recorder {
	return &recorder{client, map[podEvent]*corev1.Event{}}
}

func (r *recorder) record(ctx context.Context, live *corev1.Pod, events ...event) error {
	for _, e := range events {
		err := r.send(ctx, live, e)
		// A namespace that is being deleted takes no more Events.
		if err != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return err
		}
	}
	return nil
}

func (r *recorder) send(ctx context.Context, live *corev1.Pod, e event) error {
	key, now := podEvent{live.UID, e}, metav1.Now()
	object, known := r.sent[key]
	if !known {
		object = &corev1.Event{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s.%x", live.Name, time.Now().UnixNano()), Namespace: live.Namespace},
			InvolvedObject: corev1.ObjectReference{
				APIVersion: "v1", Kind: "Pod", Namespace: live.Namespace, Name: live.Name, UID: live.UID, FieldPath: e.fieldPath,
			},
			Source: corev1.EventSource{Component: "kubelet", Host: live.Spec.NodeName},
			Type:   e.kind, Reason: e.reason, Message: e.message, FirstTimestamp: now,
		}
		r.sent[key] = object
	}
	object.Count++
	object.LastTimestamp = now
	// An update creates an Event that does not exist.
	_, err := r.client.Update(ctx, object, metav1.UpdateOptions{})
	return err
}
