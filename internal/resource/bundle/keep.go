package bundle

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
)

const keptByAnnotation = "it has the annotation " + resourcePolicyAnnotation + ": keep"

func isKept(object map[string]any) bool {
	return slices.Equal(words(object, resourcePolicyAnnotation), []string{"keep"})
}

func whyLiveIsKept(live map[string]any) string {
	if isKept(live) {
		return keptByAnnotation
	}
	return ""
}

// isKept holds whether the annotation is in the text or somebody has put it on the object.
func (m Member) isKept() bool { return m.Kept || isKept(m.manifest) }

func (m Member) whyKept() string {
	switch {
	case m.isKept():
		return keptByAnnotation
	case m.shelters != "":
		return m.shelters + " is to be kept, and would go with it"
	}
	return ""
}

// markShelters notes on each Namespace and CRD a kept member that its delete would take along.
func (s State) markShelters() {
	keys := s.Keys()
	kept := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !s[key].isKept() })
	for _, key := range keys {
		member := s[key]
		at := slices.IndexFunc(kept, func(other string) bool {
			return member.contains(Document{Ref: s[other].Record.Ref}, s[other].Record, "")
		})
		if at >= 0 {
			member.shelters = s[kept[at]].Record.Ref.String()
			s[key] = member
		}
	}
}

// keptAdvice is for an object whose change takes a new one.
func keptAdvice(advice object.Advice) object.Advice {
	advice.Replan = "It is never recreated, because " + keptByAnnotation + "."
	advice.Replace = "remove the annotation and apply that first"
	return advice
}
