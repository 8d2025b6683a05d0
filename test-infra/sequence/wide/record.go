package wide

import (
	"slices"
	"strings"
)

// A key names an object as a bundle's objects and allow_data_loss do: "StatefulSet.apps/shop/db" or "Namespace/shop".
type key string

func newKey(kind, group, namespace, name string) key {
	if group != "" {
		kind += "." + group
	}
	if namespace != "" {
		name = namespace + "/" + name
	}
	return key(kind + "/" + name)
}

func (k key) kindAndGroup() string {
	first, _, _ := strings.Cut(string(k), "/")
	return first
}

func (k key) kind() string {
	kind, _, _ := strings.Cut(k.kindAndGroup(), ".")
	return kind
}

func (k key) name() string {
	return string(k[strings.LastIndex(string(k), "/")+1:])
}

// The kinds that the oracle tells apart.
const (
	kindPVC       = "PersistentVolumeClaim"
	kindPV        = "PersistentVolume"
	kindNamespace = "Namespace"
	kindCRD       = "CustomResourceDefinition"
	kindPod       = "Pod"
)

func (k key) isStorage() bool { return k.kind() == kindPVC || k.kind() == kindPV }

func (k key) isContainer() bool { return k.kind() == kindNamespace || k.kind() == kindCRD }

// A liveObject is what the oracle needs to know of an object in the cluster.
type liveObject struct {
	uid string
	// owners are the objects of its ownerReferences.
	owners []key
	// containers are its Namespace and its CRD.
	containers []key
	// statefulSet and ordinal say which replica a PVC was made for, if any.
	statefulSet key
	ordinal     int
	// values are a Secret's data, or the fields of a CRD.
	values map[string]string
	isHook bool
	// mustStay is set by Helm's keep annotation, and for a CRD from a chart's crds/ folder.
	mustStay bool
}

// An action is what the CLI showed of a resource, as far as deleting goes.
type action int

const (
	noDelete action = iota
	destroy
	replace
)

// A resourceRecord is one resource's part in a plan and its apply.
type resourceRecord struct {
	address string
	action  action
	// held are the objects in its state before the plan, and the object that the plan imports.
	held []key
	// declared are the objects in its configuration, other than hooks.
	declared []key
	// hooks are the hooks in its state or in its configuration.
	hooks []key
	// heldAfter are the objects in its state after the apply.
	heldAfter []key
	// allowed is its allow_data_loss: the configuration's, or the state's if the resource is destroyed.
	allowed       []key
	adopts        bool
	yamlIsUnknown bool
}

func (r resourceRecord) knows(object key) bool {
	return slices.Contains(r.held, object) || slices.Contains(r.declared, object) || slices.Contains(r.hooks, object)
}

// A record is all that one plan and its apply were given, said and did.
type record struct {
	resources      []resourceRecord
	protectedKinds []string
	// replicas has each StatefulSet whose configuration sets that field.
	replicas map[key]int
	// denied are the objects that admission refuses as they are now configured.
	denied              []key
	connectionIsUnknown bool
	// unseenDrift are the objects that changed behind the state's back, if the plan could not refresh them.
	unseenDrift []key

	// warnings are the plan's, as the CLI printed them.
	warnings []string
	// advised are the resources that got the allow_data_loss line which the last refusal gave for them.
	advised []string
	// refusedResources are those for which the plan had an error, or for which the apply asked for allow_data_loss.
	refusedResources []string

	before, after map[key]liveObject
	// deleted are the objects of the provider's own DELETE requests.
	deleted []key
	// made are the uids that the provider has written for a resource, less those that the user chose to leave behind.
	made map[string]bool

	// applied says that the apply succeeded. The next plan is made only then.
	applied         bool
	nextPlanFailed  bool
	nextPlanChanges []string
}
