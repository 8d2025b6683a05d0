package wide

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// mishaps are what other people and controllers do to the cluster between two applies.
var mishaps = []move{
	{"an operator makes a PVC", 5, giveOwnerPVC},
	{"somebody fills a Namespace or CRD", 4, fillContainer},
	{"somebody scales up", 2, scaleUp},
	{"somebody deletes an object", 1, deleteByHand},
}

// handicaps are what a plan may lack.
var handicaps = []move{
	{"the YAML is unknown", 4, hideYAML},
	{"the connection is unknown", 3, hideConnection},
	{"the plan does not refresh", 2, skipRefresh},
	{"the plan is read-only", 3, planReadOnly},
}

func (s *sequence) pickExisting(wanted func(object) bool) (chosen object, found bool) {
	return s.pickObject(func(o object) bool { return wanted(o) && s.exists(o) })
}

func giveOwnerPVC(s *sequence) string {
	owner, found := s.pickExisting(isOfKind(kindDatabase, kindWidget))
	if !found || s.chance(15) {
		owner, found = s.pickExisting(isOfKind(kindConfigMap))
	}
	if !found {
		return ""
	}
	return s.createOwnedPVC(owner)
}

// createOwnedPVC makes a PVC that belongs to the owner, often through another object.
func (s *sequence) createOwnedPVC(owner object) string {
	chain := []string{kindPVC}
	if owner.kind != kindConfigMap && s.chance(50) {
		chain = []string{pick(s, kindConfigMap, kindSecret, kindDatabase), kindPVC}
	}
	names := []string{string(owner.key())}
	for _, kindName := range chain {
		dependent := s.newObject(kindName)
		dependent.namespace = owner.namespace
		s.world.create(dependent, s.world.get(owner))
		names = append(names, string(dependent.key()))
		owner = dependent
	}
	return "an operator makes objects so that " + strings.Join(names, " owns ")
}

func fillContainer(s *sequence) string {
	container, found := s.pickExisting(isOfKind(kindNamespace, kindCRD))
	if !found {
		return ""
	}
	content := s.newContent(container)
	s.world.create(content, nil)
	sentence := "somebody makes " + content.String()
	if content.kind == kindWidget && s.chance(50) {
		sentence += ", and " + s.createOwnedPVC(content)
	}
	return sentence
}

func scaleUp(s *sequence) string {
	set, found := s.pickExisting(isOfKind(kindStatefulSet))
	if !found {
		return ""
	}
	replicas, _, _ := unstructured.NestedInt64(s.world.get(set).Object, "spec", "replicas")
	// The provider takes a configured field back from kubectl. With any other manager, the apply would stop at a conflict.
	s.world.cluster.Kubectl(s.t, "scale", "statefulset", set.name, "--namespace", set.namespace, fmt.Sprint("--replicas=", replicas+1))
	s.drifted = append(s.drifted, set.key())
	return fmt.Sprintf("somebody scales %s to %d", set.key(), replicas+1)
}

func deleteByHand(s *sequence) string {
	o, found := s.pickExisting(isOfKind(kindConfigMap, kindSecret, kindPVC, kindDatabase, kindPolicy))
	if !found {
		return ""
	}
	s.world.cluster.Delete(s.t, o.apiVersion(), o.kind, o.namespace, o.name)
	s.drifted = append(s.drifted, o.key())
	return fmt.Sprint("somebody deletes ", o.key())
}

func hideYAML(s *sequence) string {
	if s.step.destroysAll || len(s.step.unknownYAML) > 0 {
		return ""
	}
	for _, block := range s.config.resources {
		if block.isBundle() && s.chance(80) || block.typeName == typeManifest && s.chance(40) {
			s.step.unknownYAML = append(s.step.unknownYAML, block.address())
		}
	}
	if len(s.step.unknownYAML) == 0 {
		return ""
	}
	return fmt.Sprint("the YAML is unknown in ", s.step.unknownYAML)
}

// hideConnection is not for a plan that imports, since an import reads its object during the plan.
// A plan to destroy everything takes the connection from the state, and so always knows it.
func hideConnection(s *sequence) string {
	if s.step.destroysAll || s.step.unknownConnection || slices.ContainsFunc(s.config.resources, func(block *resource) bool { return block.hasImport }) {
		return ""
	}
	s.step.unknownConnection = true
	return "the connection is unknown"
}

func skipRefresh(s *sequence) string {
	s.step.skipsRefresh = true
	return "pass -refresh=false"
}

func planReadOnly(s *sequence) string {
	s.step.readOnly = true
	return "a read-only identity makes the plan"
}
