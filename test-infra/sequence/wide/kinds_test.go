package wide

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	kindConfigMap   = "ConfigMap"
	kindSecret      = "Secret"
	kindStatefulSet = "StatefulSet"
	kindJob         = "Job"
	kindPolicy      = "ValidatingAdmissionPolicy"
	// kindDatabase is an operator's kind, whose CRD all sequences share.
	kindDatabase = "Database"
	// kindWidget is the kind of every CRD that a sequence makes, each in a group of its own.
	kindWidget = "Widget"

	operatorGroup = "operator.example.test"
)

// A kind says how to write an object. In the texts, @VARIANT@ stands for a value that cannot change
// in place, and @REVISION@ for one that can. Object.fill has the other placeholders.
type kind struct {
	group         string
	clusterScoped bool
	// body is the object's JSON fields beside metadata.
	body string
	// typedResource and typedBody are the typed resource's type, and its arguments beside metadata.
	typedResource, typedBody string
}

const (
	claimSpec      = `{"accessModes": ["ReadWriteOnce"], "storageClassName": "%s", "resources": {"requests": {"storage": "1Gi"}}}`
	typedClaimSpec = `spec {
  access_modes = ["ReadWriteOnce"]
  storage_class_name = "%s"
  resources { requests = { storage = "1Gi" } }
}`
	customBody = `"spec": {"engine": "@VARIANT@"}`
	// crdBody has a field for the variant, so that adopting a CRD of another variant loses a field.
	crdBody = `"spec": {"group": "@GROUP@", "scope": "Namespaced", "names": {"plural": "@PLURAL@", "kind": "@DEFINES@"},
  "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object", "properties": {
    "spec": {"type": "object", "properties": {"@VARIANT@": {"type": "string"},
      "engine": {"type": "string", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]}}}}}}}]}`
	statefulSetBody = `"spec": {"replicas": @REPLICAS@, "serviceName": "@VARIANT@", "podManagementPolicy": "Parallel",
  "persistentVolumeClaimRetentionPolicy": {"whenDeleted": "@WHEN_DELETED@", "whenScaled": "@WHEN_SCALED@"},
  "selector": {"matchLabels": {"app": "@NAME@", "sequence": "@SEQUENCE@"}},
  "template": {"metadata": {"labels": {"app": "@NAME@", "sequence": "@SEQUENCE@"}},
    "spec": {"containers": [{"name": "main", "image": "example.test/db:1"}]}},
  "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": %s}]}`
	typedStatefulSetBody = `wait_for_rollout = false
spec {
  replicas = @REPLICAS@
  service_name = "@VARIANT@"
  pod_management_policy = "Parallel"
  persistent_volume_claim_retention_policy {
    when_deleted = "@WHEN_DELETED@"
    when_scaled = "@WHEN_SCALED@"
  }
  selector { match_labels = { app = "@NAME@", sequence = "@SEQUENCE@" } }
  template {
    metadata { labels = { app = "@NAME@", sequence = "@SEQUENCE@" } }
    spec {
      container {
        name = "main"
        image = "example.test/db:1"
      }
    }
  }
  volume_claim_template {
    metadata { name = "data" }
    %s
  }
}`
)

var kinds = map[string]kind{
	kindConfigMap: {
		body:          `"immutable": true, "data": {"variant": "@VARIANT@"}`,
		typedResource: "kubernetes_config_map_v1",
		typedBody:     "immutable = true\ndata = { variant = \"@VARIANT@\" }",
	},
	kindSecret: {
		body:          `"type": "example.test/@VARIANT@", "data": {"password": "@REVISION_BASE64@"}`,
		typedResource: "kubernetes_secret_v1",
		typedBody:     "type = \"example.test/@VARIANT@\"\ndata = { password = \"@REVISION@\" }",
	},
	kindPVC: {
		body:          `"spec": ` + fmt.Sprintf(claimSpec, "@VARIANT@"),
		typedResource: "kubernetes_persistent_volume_claim_v1",
		typedBody:     "wait_until_bound = false\n" + fmt.Sprintf(typedClaimSpec, "@VARIANT@"),
	},
	kindPV: {
		clusterScoped: true,
		body: `"spec": {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"},
  "csi": {"driver": "example.test", "volumeHandle": "@VARIANT@"}}`,
	},
	kindStatefulSet: {
		group:         "apps",
		body:          fmt.Sprintf(statefulSetBody, fmt.Sprintf(claimSpec, "fast")),
		typedResource: "kubernetes_stateful_set_v1",
		typedBody:     fmt.Sprintf(typedStatefulSetBody, fmt.Sprintf(typedClaimSpec, "fast")),
	},
	// A Job with no completions succeeds without a pod.
	kindJob: {
		group: "batch",
		body: `"spec": {"completions": 0, "template": {"spec": {"restartPolicy": "Never",
  "containers": [{"name": "main", "image": "example.test/task:@VARIANT@"}]}}}`,
	},
	kindNamespace: {clusterScoped: true, typedResource: "kubernetes_namespace_v1"},
	kindCRD:       {group: "apiextensions.k8s.io", clusterScoped: true, body: crdBody},
	kindPolicy: {
		group:         "admissionregistration.k8s.io",
		clusterScoped: true,
		body: `"spec": {"failurePolicy": "Fail", "validations": [{"expression": "true", "message": "@VARIANT@"}], "matchConstraints": {
  "resourceRules": [{"apiGroups": ["none.example.test"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["things"]}]}}`,
		typedResource: "kubernetes_validating_admission_policy_v1",
		typedBody: `spec = {
  failure_policy = "Fail"
  audit_annotations = []
  validations = [{ expression = "true", message = "@VARIANT@" }]
  match_constraints = {
    resource_rules = [{ api_groups = ["none.example.test"], api_versions = ["v1"], operations = ["CREATE"], resources = ["things"] }]
  }
}`,
	},
	kindDatabase: {group: operatorGroup, body: customBody},
	kindWidget:   {body: customBody},
	kindPod:      {},
}

func resourceOf(kindName, group string) schema.GroupVersionResource {
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Group: group, Version: "v1", Kind: kindName})
	return plural
}

// An object is a description of an object, the configuration's or somebody else's.
type object struct {
	kind, namespace, name string
	// widgetGroup is the group that a Widget is in.
	widgetGroup string
	// sequence is the value of the label by which a sequence finds its objects.
	sequence          string
	revision, variant int
	// denied gives the object the label that admission refuses.
	denied bool
	// extraLabels counts the labels that edits have added.
	extraLabels int

	// replicas is left to an autoscaler if it is 0.
	replicas                int
	whenDeleted, whenScaled string

	hookEvents, hookDeletePolicy string
	keepAnnotation, inCRDsFolder bool
}

func (o object) group() string { return cmp.Or(o.widgetGroup, kinds[o.kind].group) }

func (o object) apiVersion() string { return strings.TrimPrefix(o.group()+"/v1", "/") }

func (o object) key() key { return newKey(o.kind, o.group(), o.namespace, o.name) }

// needsBundle reports whether the object has a part of Helm's that only a bundle understands.
func (o object) needsBundle() bool { return o.hookEvents != "" || o.keepAnnotation || o.inCRDsFolder }

// definedGroup is the group of a CRD's objects.
func (o object) definedGroup() string {
	_, group, _ := strings.Cut(o.name, ".")
	return group
}

// listContainers returns the keys of the Namespace and the CRD that an object cannot exist without.
func listContainers(kindName, group, namespace string) []key {
	var containers []key
	if namespace != "" {
		containers = append(containers, newKey(kindNamespace, "", "", namespace))
	}
	if kindName == kindWidget {
		containers = append(containers, newKey(kindCRD, kinds[kindCRD].group, "", "widgets."+group))
	}
	return containers
}

func (o object) containers() []key { return listContainers(o.kind, o.group(), o.namespace) }

const (
	hookAnnotation = "helm.sh/hook"
	keepAnnotation = "helm.sh/resource-policy"
	// crdsAnnotation means nothing to the provider. It lets the test see in the cluster where a CRD came from.
	crdsAnnotation = "example.test/from-crds-folder"
)

func (o object) labels() map[string]string {
	labels := map[string]string{"sequence": o.sequence, "revision": fmt.Sprint(o.revision)}
	if o.denied {
		labels["denied"] = "true"
	}
	for number := range o.extraLabels {
		labels[fmt.Sprint("extra", number)] = "true"
	}
	return labels
}

func (o object) metadata() map[string]any {
	metadata := map[string]any{"name": o.name, "labels": o.labels()}
	if o.namespace != "" {
		metadata["namespace"] = o.namespace
	}
	annotations := map[string]string{}
	if o.hookEvents != "" {
		annotations[hookAnnotation] = o.hookEvents
	}
	if o.hookDeletePolicy != "" {
		annotations["helm.sh/hook-delete-policy"] = o.hookDeletePolicy
	}
	if o.keepAnnotation {
		annotations[keepAnnotation] = "keep"
	}
	if o.inCRDsFolder {
		annotations[crdsAnnotation] = "true"
	}
	if len(annotations) > 0 {
		metadata["annotations"] = annotations
	}
	return metadata
}

func (o object) fill(text string) string {
	if o.replicas == 0 {
		text = strings.NewReplacer(`"replicas": @REPLICAS@, `, "", "  replicas = @REPLICAS@\n", "").Replace(text)
	}
	revision := fmt.Sprint("revision", o.revision)
	defines := kindWidget
	if o.definedGroup() == operatorGroup {
		defines = kindDatabase
	}
	return strings.NewReplacer(
		"@NAME@", o.name,
		"@SEQUENCE@", o.sequence,
		"@VARIANT@", fmt.Sprint("variant", o.variant),
		"@REVISION@", revision,
		"@REVISION_BASE64@", base64.StdEncoding.EncodeToString([]byte(revision)),
		"@REPLICAS@", fmt.Sprint(o.replicas),
		"@WHEN_DELETED@", o.whenDeleted,
		"@WHEN_SCALED@", o.whenScaled,
		"@GROUP@", o.definedGroup(),
		"@DEFINES@", defines,
		"@PLURAL@", resourceOf(defines, "").Resource,
	).Replace(text)
}

// renderJSON returns the object on one line, which is YAML too.
func (o object) renderJSON(metadata map[string]any) string {
	fields := fmt.Sprintf(`"apiVersion": %q, "kind": %q, "metadata": %s`, o.apiVersion(), o.kind, toJSON(metadata))
	if body := kinds[o.kind].body; body != "" {
		fields += ", " + strings.Join(strings.Fields(o.fill(body)), " ")
	}
	return "{" + fields + "}"
}

// String describes the object in a sequence's list of steps.
func (o object) String() string {
	var traits []string
	if o.kind == kindStatefulSet {
		traits = append(traits, fmt.Sprintf("replicas %d, whenDeleted %s, whenScaled %s", o.replicas, o.whenDeleted, o.whenScaled))
	}
	if o.hookEvents != "" {
		traits = append(traits, strings.TrimSpace("hook "+o.hookEvents+" "+o.hookDeletePolicy))
	}
	if o.keepAnnotation {
		traits = append(traits, "kept by annotation")
	}
	if o.inCRDsFolder {
		traits = append(traits, "in crds/")
	}
	if len(traits) == 0 {
		return string(o.key())
	}
	return fmt.Sprintf("%s (%s)", o.key(), strings.Join(traits, "; "))
}
