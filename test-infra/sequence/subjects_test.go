package sequence

import (
	"encoding/json"
	"slices"
)

// A subject is a kind, and the places at which a sequence varies its manifest. All values are JSON.
type subject struct {
	// apiVersion is "" for a custom kind, whose spec has the schema, if there is one.
	apiVersion, kind, schema string
	fixed                    string
	// shared are the fields that computed_fields or ignore_changes leaves to others. The first is a string.
	shared []knob
	knobs  []knob
	// frozen are the fields that only a replacement changes.
	frozen []knob
	// precious are immutable fields of an object that holds data, and so is never recreated for them.
	precious []knob
	// padded are atomic lists of objects, in whose items a controller fills in a weight.
	padded []knob
	// invalid are values that the server refuses, in an error that quotes the word "immutable".
	invalid   []knob
	handEdits []handEdit
	// writeOnly is manifest_wo, with %q for the secret.
	writeOnly string
	// scalable is set if spec.replicas is shared with an autoscaler, and ownsClaims if claims go with the object.
	scalable, ownsClaims bool
}

// A handEdit turns the configured value of a knob into another, which an apply must put back.
type handEdit struct {
	what, path, configured, edited string
	// stays is an edited item that is valid beside ours, and so is not ours to remove.
	stays string
}

// editable are the knobs that change in place.
func (s subject) editable() []knob { return slices.Concat(s.shared, s.knobs, s.padded, metadataKnobs) }

func (s subject) checkedKnobs() []knob { return slices.Concat(s.editable(), s.frozen, s.precious) }

func (s subject) shares(k knob) bool {
	return slices.ContainsFunc(s.shared, func(shared knob) bool { return shared.path == k.path })
}

var (
	note          = text(`metadata.annotations["example.test/note"]`)
	metadataKnobs = []knob{text("metadata.labels.tier"), note}
	invalidLabel  = knobOf("metadata.labels.tier", `"field is immutable"`)
	replicas      = knobOf("spec.replicas", `0`, `1`, `2`)
)

const (
	container      = "spec.template.spec.containers[0]"
	initContainers = "spec.template.spec.initContainers"
	volumes        = "spec.template.spec.volumes"
	tokenInEnv     = `{"spec": {"template": {"spec": {"containers": [{"name": "main", "env": [{"name": "TOKEN", "value": %q}]}]}}}}`
	tokenInSpec    = `{"spec": {"token": %q}}`
)

var mistypedMount = knobOf(container+".volumeMounts", `[{"name": "immutable-asets", "mountPath": "/srv"}]`)

var customKnobs = []knob{
	knobOf("spec.size", `0`, `9007199254740993`, `null`), text("spec.tags.a"), text("spec.tags.b"),
	knobOf("spec.block", `{}`, `{"x": 1}`, `{"x": 0, "y": {}}`, `{"y": {"z": true}}`, `null`),
	knobOf("spec.groups", `[]`, `[["a"]]`, `[["a", "b"], []]`, `null`),
	knobOf("spec.routes", `[]`, `[{"host": "a"}]`, `[{"host": "b", "weight": 1}, {"host": "a", "weight": 2}]`, `[{"host": "a"}, {"host": "b"}]`, `null`),
	knobOf("spec.zones", `[]`, `["a"]`, `["b", "a"]`, `null`),
}

func backends(path string) knob {
	return knobOf(path, `[{"host": "a"}]`, `[{"host": "b"}, {"host": "a"}]`)
}

// In Typed, these lie under a declared key, under additionalProperties, and in a free-form field.
var paddedLists = []knob{backends("spec.backends"), backends("spec.regions.east.backends"), backends("spec.values.proxy.backends")}

var reorderedBackends = handEdit{
	what: "reorders an atomic list", path: "spec.backends", configured: `[{"host": "b"}, {"host": "a"}]`, edited: `[{"host": "a"}, {"host": "b"}]`,
}

const backendsSchema = `{"type": "array", "x-kubernetes-list-type": "atomic", "items": {
	"type": "object", "properties": {"host": {"type": "string"}, "weight": {"type": "integer"}}}}`

// These two are only in bundles, which treat them unlike other objects.
var (
	namespaceSubject = subject{
		apiVersion: "v1", kind: namespaceKind, fixed: `{}`,
		shared: []knob{word("metadata.labels.shared")}, knobs: []knob{text("metadata.labels.zone")}, invalid: []knob{invalidLabel},
	}
	claimSubject = subject{
		apiVersion: "v1", kind: claimKind, fixed: `{"spec": ` + claimSpec + `}`,
		shared: []knob{word("metadata.labels.shared")}, invalid: []knob{invalidLabel},
		precious: []knob{knobOf("spec.accessModes", `["ReadWriteOnce"]`, `["ReadWriteMany"]`)},
	}
)

var subjects = []subject{
	{
		apiVersion: "v1", kind: "ConfigMap", fixed: `{}`, writeOnly: `{"data": {"token": %q}}`,
		shared: []knob{word("data.shared")}, knobs: []knob{text("data.a"), text(`data["b.txt"]`), knobOf("binaryData.c", `"eA=="`, `null`)},
		invalid: []knob{knobOf(`data["field is immutable"]`, `"a"`)},
	},
	{
		apiVersion: "v1", kind: "Secret", fixed: `{}`, writeOnly: `{"stringData": {"token": %q}}`,
		shared: []knob{word("stringData.shared")}, frozen: []knob{knobOf("type", `"Opaque"`, `"example.test/other"`)},
		knobs:   []knob{text("stringData.a"), text("stringData.b"), knobOf("data.c", `"eA=="`, `"eQ=="`, `null`)},
		invalid: []knob{invalidLabel},
	},
	{
		// It is paused, so that its replicas cost the cluster no pods.
		apiVersion: "apps/v1", kind: "Deployment", writeOnly: tokenInEnv, scalable: true,
		fixed: `{"spec": {"paused": true, "selector": {"matchLabels": {"app": "a"}},
			"template": {"metadata": {"labels": {"app": "a", "track": "a"}}, "spec": {"containers": [{"name": "main"}]}}}}`,
		shared:  []knob{word(container + ".image"), replicas},
		frozen:  []knob{knobOf("spec.selector.matchLabels.track", `"a"`, `null`)},
		invalid: []knob{mistypedMount},
		knobs: []knob{
			knobOf("spec.revisionHistoryLimit", `0`, `1`, `null`).or(json.Number("10")), text("spec.template.metadata.annotations.note"),
			knobOf(container+".args", `["a"]`, `["a", "b"]`, `null`),
			knobOf(container+".resources.limits.cpu", `"500m"`, `"1"`, `null`),
			knobOf(container+".ports", `[{"containerPort": 80}]`, `[{"containerPort": 81, "name": "b"}, {"containerPort": 80}]`, `null`),
			knobOf(initContainers, `[{"name": "a", "image": "a", "env": [{"name": "A", "value": "1"}]}]`,
				`[{"name": "a", "image": "a", "env": [{"name": "B"}, {"name": "A", "value": "2"}]}]`, `null`),
			knobOf(volumes, `[{"name": "immutable-assets", "emptyDir": {}}]`, `[{"name": "immutable-assets", "secret": {"secretName": "a"}}]`, `null`),
			knobOf("spec.template.spec.serviceAccountName", `"powerful"`, `null`),
		},
		handEdits: []handEdit{
			{
				what: "swaps emptyDir for configMap", path: volumes,
				configured: `[{"name": "immutable-assets", "emptyDir": {}}]`, edited: `[{"name": "immutable-assets", "configMap": {"name": "a"}}]`,
			},
			{
				what: "swaps value for valueFrom", path: initContainers,
				configured: `[{"name": "a", "image": "a", "env": [{"name": "A", "value": "1"}]}]`,
				edited:     `[{"name": "a", "image": "a", "env": [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]}]`,
			},
			{
				what: "reorders init containers", path: initContainers,
				configured: `[{"name": "a", "image": "a"}, {"name": "b", "image": "b"}]`, edited: `[{"name": "b", "image": "b"}, {"name": "a", "image": "a"}]`,
			},
			{
				what: "reorders env", path: initContainers,
				configured: `[{"name": "a", "image": "a", "env": [{"name": "A", "value": "1"}, {"name": "B", "value": "$(A)"}]}]`,
				edited:     `[{"name": "a", "image": "a", "env": [{"name": "B", "value": "$(A)"}, {"name": "A", "value": "1"}]}]`,
			},
		},
	},
	{
		apiVersion: "apps/v1", kind: "StatefulSet", writeOnly: tokenInEnv, ownsClaims: true,
		fixed: `{"spec": {"replicas": 0, "selector": {"matchLabels": {"app": "store"}},
			"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"},
			"volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": ` + claimSpec + `}],
			"template": {"metadata": {"labels": {"app": "store"}}, "spec": {"containers": [{"name": "main"}]}}}}`,
		shared:  []knob{word(container + ".image")},
		frozen:  []knob{knobOf("spec.podManagementPolicy", `"OrderedReady"`, `"Parallel"`), word("spec.serviceName")},
		invalid: []knob{invalidLabel},
		knobs:   []knob{knobOf("spec.minReadySeconds", `1`, `2`, `null`), knobOf(container+".args", `["a"]`, `["a", "b"]`, `null`)},
	},
	{
		apiVersion: "v1", kind: "Service", fixed: `{}`, writeOnly: `{"metadata": {"annotations": {"token": %q}}}`,
		shared:  []knob{word("metadata.labels.shared")},
		invalid: []knob{knobOf("spec.ports", `[{"name": "may not change once set: immutable", "port": 80}]`)},
		knobs: []knob{
			knobOf("spec.type", `"ClusterIP"`, `"NodePort"`, `null`).or("ClusterIP"),
			knobOf("spec.sessionAffinity", `"ClientIP"`, `null`).or("None"),
			knobOf("spec.selector", `{"app": "a"}`, `{"app": "b", "tier": "c"}`, `null`),
			knobOf("spec.ports", `[{"port": 80}]`, `[{"port": 80, "targetPort": "web"}]`, `[{"name": "a", "port": 81}, {"name": "b", "port": 80}]`),
		},
		handEdits: []handEdit{{
			what: "renumbers a port", path: "spec.ports",
			configured: `[{"name": "web", "port": 80, "targetPort": 8080}]`, edited: `[{"name": "web", "port": 88, "targetPort": 8080}]`,
		}},
	},
	{
		kind: "Schemaless", fixed: `{}`, writeOnly: tokenInSpec, shared: []knob{word("spec.shared")}, knobs: customKnobs,
		padded: paddedLists, invalid: []knob{invalidLabel}, handEdits: []handEdit{reorderedBackends},
	},
	{
		// Its shared field is alone under its parents, which the server prunes if it is left out.
		kind: "Freeform", fixed: `{}`, writeOnly: tokenInSpec, shared: []knob{word("spec.tuning.engine.shared")}, knobs: customKnobs,
		padded: paddedLists, invalid: []knob{invalidLabel}, handEdits: []handEdit{reorderedBackends},
		schema: `{"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": {"size": {"type": "integer"}}}`,
	},
	{
		kind: "Typed", fixed: `{}`, writeOnly: tokenInSpec, shared: []knob{word("spec.shared")}, knobs: customKnobs,
		frozen: []knob{word("spec.class")}, padded: paddedLists,
		invalid: []knob{knobOf("spec.mode", `"immutable"`, `"failed rule: self == oldSelf"`)},
		handEdits: []handEdit{
			reorderedBackends,
			{what: "changes a list key", path: "spec.routes", configured: `[{"host": "a"}]`, edited: `[{"host": "z"}]`, stays: `{"host": "z"}`},
		},
		schema: `{"type": "object", "properties": {
			"shared": {"type": "string"}, "token": {"type": "string"}, "size": {"type": "integer"},
			"mode": {"type": "string", "default": "auto", "enum": ["auto", "manual"]},
			"class": {"type": "string", "maxLength": 9, "x-kubernetes-validations": [{"rule": "self == oldSelf"}]},
			"tags": {"type": "object", "additionalProperties": {"type": "string"}},
			"block": {"type": "object", "properties": {"x": {"type": "integer"}, "y": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}},
			"groups": {"type": "array", "items": {"type": "array", "items": {"type": "string"}}},
			"zones": {"type": "array", "x-kubernetes-list-type": "set", "items": {"type": "string"}},
			"backends": ` + backendsSchema + `,
			"regions": {"type": "object", "additionalProperties": {"type": "object", "properties": {"backends": ` + backendsSchema + `}}},
			"values": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
			"routes": {"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["host"], "items": {
				"type": "object", "required": ["host"], "properties": {"host": {"type": "string"}, "weight": {"type": "integer", "default": 5}}}}}}`,
	},
}
