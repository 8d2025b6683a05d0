package kubelet

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The kinds of source, as the kubelet's messages spell them.
const (
	configMap = "configmap"
	secret    = "secret"
)

// source is a ConfigMap or a Secret that a pod cannot start without.
type source struct{ kind, name string }

func (s source) notFound() string { return fmt.Sprintf("%s %q not found", s.kind, s.name) }

type mount struct {
	volume string
	source
}

func mounts(live *corev1.Pod) []mount {
	var found []mount
	if usesImage(live, Unmounted) {
		found = append(found, mount{"settings", source{configMap, "settings"}})
	}
	for _, volume := range live.Spec.Volumes {
		if from := volume.ConfigMap; from != nil && required(from.Optional) {
			found = append(found, mount{volume.Name, source{configMap, from.Name}})
		}
		if from := volume.Secret; from != nil && required(from.Optional) {
			found = append(found, mount{volume.Name, source{secret, from.SecretName}})
		}
	}
	return found
}

func envSources(spec corev1.Container) []source {
	var found []source
	if untagged(spec.Image) == Unconfigured {
		found = append(found, source{secret, "settings"})
	}
	for _, env := range spec.EnvFrom {
		if from := env.ConfigMapRef; from != nil && required(from.Optional) {
			found = append(found, source{configMap, from.Name})
		}
		if from := env.SecretRef; from != nil && required(from.Optional) {
			found = append(found, source{secret, from.Name})
		}
	}
	for _, env := range spec.Env {
		if env.ValueFrom == nil {
			continue
		}
		if from := env.ValueFrom.ConfigMapKeyRef; from != nil && required(from.Optional) {
			found = append(found, source{configMap, from.Name})
		}
		if from := env.ValueFrom.SecretKeyRef; from != nil && required(from.Optional) {
			found = append(found, source{secret, from.Name})
		}
	}
	return found
}

func required(optional *bool) bool { return optional == nil || !*optional }

func (k *Kubelet) missingSources(ctx context.Context, live *corev1.Pod) (map[source]bool, error) {
	var needed []source
	for _, m := range mounts(live) {
		needed = append(needed, m.source)
	}
	for _, spec := range containerSpecs(live) {
		needed = append(needed, envSources(spec)...)
	}
	missing := map[source]bool{}
	for _, s := range needed {
		var err error
		if s.kind == configMap {
			_, err = k.client.ConfigMaps(k.namespace).Get(ctx, s.name, metav1.GetOptions{})
		} else {
			_, err = k.client.Secrets(k.namespace).Get(ctx, s.name, metav1.GetOptions{})
		}
		missing[s] = apierrors.IsNotFound(err)
		if err != nil && !missing[s] {
			return nil, err
		}
	}
	return missing, nil
}
