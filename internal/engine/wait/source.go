package wait

import (
	"regexp"
	"slices"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
)

// source is a ConfigMap or a Secret that a pod uses.
type source struct {
	resource cluster.Resource
	name     string
}

// isClustersOwn reports whether the source is the CA bundle that each new namespace gets and each pod mounts.
func (s source) isClustersOwn() bool { return s == source{configMapResource, "kube-root-ca.crt"} }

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

// sourcesOf returns those that a pod's spec names, each once.
func sourcesOf(pod node) []source {
	var sources []source
	add := func(resource cluster.Resource, holders []node, field string) {
		for _, holder := range holders {
			if used := (source{resource, holder.text(field)}); used.name != "" && !slices.Contains(sources, used) {
				sources = append(sources, used)
			}
		}
	}
	volumes := pod.children("spec.volumes")
	add(secretResource, pod.children("spec.imagePullSecrets"), "name")
	add(configMapResource, volumes, "configMap.name")
	add(secretResource, volumes, "secret.secretName")
	for _, volume := range volumes {
		add(configMapResource, volume.children("projected.sources"), "configMap.name")
		add(secretResource, volume.children("projected.sources"), "secret.name")
	}
	for _, spec := range containerSpecs(pod) {
		add(configMapResource, spec.children("envFrom"), "configMapRef.name")
		add(secretResource, spec.children("envFrom"), "secretRef.name")
		add(configMapResource, spec.children("env"), "valueFrom.configMapKeyRef.name")
		add(secretResource, spec.children("env"), "valueFrom.secretKeyRef.name")
	}
	return sources
}

var notFound = regexp.MustCompile(`(configmap|secret)s? "([^"]+)" not found`)

// missingIn returns the sources that a kubelet's message says it did not find.
func missingIn(message string) []source {
	var sources []source
	for _, match := range notFound.FindAllStringSubmatch(message, -1) {
		resource := configMapResource
		if match[1] == "secret" {
			resource = secretResource
		}
		sources = append(sources, source{resource, match[2]})
	}
	return sources
}

func (s snapshot) anySource(sources []source, is presence) bool {
	return slices.ContainsFunc(sources, func(used source) bool { return s.sources[used].presence == is })
}

// lastChangeOf returns the end of the second in which one of the sources was last written, as far as that is known.
func (s snapshot) lastChangeOf(sources []source) time.Time {
	var last time.Time
	for _, used := range sources {
		if state := s.sources[used]; state.presence == present {
			last = later(last, state.written.Add(time.Second))
		}
	}
	return last
}
