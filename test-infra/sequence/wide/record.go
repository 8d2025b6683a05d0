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

// fields are an object's values by path, such as "metadata.labels.revision" or "spec.accessModes.0".
type fields map[string]string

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
	// fields are all its values, apart from its status and managedFields.
	fields fields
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
	allowed []key
	adopts  bool
	imports bool
	// keeps says that its deletion policy is "keep".
	keeps         bool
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
	warnings      []string
	applyWarnings []string
	// advised are the resources that got the allow_data_loss line which the last refusal gave for them.
	advised []string
	// refusedResources are those for which the plan had an error, or for which the apply asked for allow_data_loss.
	refusedResources []string

	before, after map[key]liveObject
	// deleted are the objects of the provider's own DELETE requests.
	deleted []key
	// written are the objects of the provider's other writes.
	written []key
	// made are the uids that the provider has written for a resource, less those that the user chose to leave behind.
	made map[string]bool

	// applied says that the apply succeeded. The next plan is made only then.
	applied bool
	// nextPlanRefuses has the resource of each of its errors, or "" for an error that names none.
	nextPlanRefuses []string
	nextPlanChanges []string

	// configured has the values of each declared object other than a hook, and of each patch.
	configured map[key]fields
	// patched are the targets of the patches.
	patched []key
	// recovery is nil unless this apply follows an accident.
	recovery *recovery
	// unrecorded has, by uid, what interrupted runs have created or adopted for a resource whose state still lacks it.
	unrecorded map[string]unrecordedObject
	// adoptedUID is the object that a second state has adopted, if any.
	adoptedUID string
	// inOtherCluster says that the kubeconfig pointed at the wrong cluster. The objects and writes are then that cluster's.
	inOtherCluster bool
}

// A recovery is what an accident has left for the next successful apply to do.
type recovery struct {
	// mustSucceed is set for a rebuilt cluster. After any other accident the apply may stop.
	mustSucceed bool
	// dueHooks are the hooks that have to run, less those that earlier runs have sent since the accident began.
	dueHooks []key
	// attempted is the configuration of the interrupted run, and before is the cluster as that run found it.
	attempted map[key]fields
	before    map[key]liveObject
}

// An unrecordedObject is an object that an interrupted run took on for the resource at the address.
type unrecordedObject struct {
	address string
	// wasAdopted says that the object existed before the run.
	wasAdopted bool
	// byBundleUpdate says that the resource is a bundle, and that the surviving state has one of the objects which the run has left to it.
	byBundleUpdate bool
}
