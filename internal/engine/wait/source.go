package wait

import (
	"regexp"
	"slices"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// configSource is a ConfigMap or a Secret that a pod uses.
type configSource struct {
	resource cluster.Resource
	name     string
}

// isRootCABundle reports whether the source is the CA bundle that each new namespace gets and each pod mounts.
func (s configSource) isRootCABundle() bool {
	return s == configSource{configMapResource, "kube-root-ca.crt"}
}

type presence int

const (
	notLookedUp presence = iota
	absent
	present
	unreadableSource
)

// sourceState is what a look-up found.
type sourceState struct {
	presence presence
	written  time.Time
}

// sourcesOf returns the ConfigMaps and Secrets that a pod's spec refers to, without duplicates.
func sourcesOf(pod node) []configSource {
	var sources []configSource
	add := func(resource cluster.Resource, holders []node, field string) {
		for _, holder := range holders {
			if used := (configSource{resource, holder.textAt(field)}); used.name != "" && !slices.Contains(sources, used) {
				sources = append(sources, used)
			}
		}
	}
	volumes := pod.objectsAt("spec.volumes")
	add(secretResource, pod.objectsAt("spec.imagePullSecrets"), "name")
	add(configMapResource, volumes, "configMap.name")
	add(secretResource, volumes, "secret.secretName")
	for _, volume := range volumes {
		add(configMapResource, volume.objectsAt("projected.sources"), "configMap.name")
		add(secretResource, volume.objectsAt("projected.sources"), "secret.name")
	}
	for _, spec := range containerSpecs(pod) {
		add(configMapResource, spec.objectsAt("envFrom"), "configMapRef.name")
		add(secretResource, spec.objectsAt("envFrom"), "secretRef.name")
		add(configMapResource, spec.objectsAt("env"), "valueFrom.configMapKeyRef.name")
		add(secretResource, spec.objectsAt("env"), "valueFrom.secretKeyRef.name")
	}
	return sources
}

var notFound = regexp.MustCompile(`(configmap|secret)s? "([^"]+)" not found`)

// parseMissingSources returns the sources that a kubelet's message says it did not find.
func parseMissingSources(message string) []configSource {
	var sources []configSource
	for _, match := range notFound.FindAllStringSubmatch(message, -1) {
		resource := configMapResource
		if match[1] == "secret" {
			resource = secretResource
		}
		sources = append(sources, configSource{resource, match[2]})
	}
	return sources
}

func (s snapshot) anySource(sources []configSource, is presence) bool {
	return slices.ContainsFunc(sources, func(used configSource) bool { return s.sources[used].presence == is })
}

// lastChangeOf returns the end of the second in which one of the sources was last written, as far as that is known.
func (s snapshot) lastChangeOf(sources []configSource) time.Time {
	var last time.Time
	for _, used := range sources {
		if state := s.sources[used]; state.presence == present {
			last = laterOf(last, state.written.Add(time.Second))
		}
	}
	return last
}
