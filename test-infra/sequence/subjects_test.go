package sequence

import (
	"encoding/base64"
	"strings"
)

// A subject is a kind, and the places at which a sequence varies its manifest. All values are JSON.
type subject struct {
	// apiVersion is "" for a custom kind, whose spec has the schema, if there is one.
	apiVersion, kind, schema string
	fixed                    string
	// shared is the field that computed_fields or ignore_changes leaves to others.
	shared knob
	knobs  []knob
	// frozen is a field that only a replacement changes.
	frozen knob
	// writeOnly is manifest_wo, with %q for the secret.
	writeOnly string
}

// A knob is a path and the values for it. Null leaves the key out, and then the server has nothing or fallback there.
type knob struct {
	path     string
	values   []string
	fallback string
}

func knobOf(path string, values ...string) knob { return knob{path, values, "null"} }

func (k knob) or(fallback string) knob { return knob{k.path, k.values, fallback} }

// stored returns where and how the server keeps a value.
func (k knob) stored(value any) (string, any) {
	key, encoded := strings.CutPrefix(k.path, "stringData.")
	if !encoded {
		return k.path, value
	}
	if text, ok := value.(string); ok {
		value = base64.StdEncoding.EncodeToString([]byte(text))
	}
	return "data." + key, value
}

func text(path string) knob { return knobOf(path, `"a"`, `"b"`, `""`, `null`) }

func word(path string) knob { return knobOf(path, `"a"`, `"b"`, `"c"`) }

var metadataKnobs = []knob{text("metadata.labels.tier"), text(`metadata.annotations["example.test/note"]`)}

const container = "spec.template.spec.containers[0]"

var customKnobs = []knob{
	knobOf("spec.size", `0`, `9007199254740993`, `null`), text("spec.tags.a"), text("spec.tags.b"),
	knobOf("spec.block", `{}`, `{"x": 1}`, `{"x": 0, "y": {}}`, `{"y": {"z": true}}`, `null`),
	knobOf("spec.groups", `[]`, `[["a"]]`, `[["a", "b"], []]`, `null`),
	knobOf("spec.routes", `[]`, `[{"host": "a"}]`, `[{"host": "b", "weight": 1}, {"host": "a", "weight": 2}]`, `[{"host": "a"}, {"host": "b"}]`, `null`),
	knobOf("spec.zones", `[]`, `["a"]`, `["b", "a"]`, `null`),
}

var subjects = []subject{
	{
		apiVersion: "v1", kind: "ConfigMap", fixed: `{}`, writeOnly: `{"data": {"token": %q}}`,
		shared: word("data.shared"), knobs: []knob{text("data.a"), text(`data["b.txt"]`), knobOf("binaryData.c", `"eA=="`, `null`)},
	},
	{
		apiVersion: "v1", kind: "Secret", fixed: `{}`, writeOnly: `{"stringData": {"token": %q}}`,
		shared: word("stringData.shared"), frozen: knobOf("type", `"Opaque"`, `"example.test/other"`),
		knobs: []knob{text("stringData.a"), text("stringData.b"), knobOf("data.c", `"eA=="`, `"eQ=="`, `null`)},
	},
	{
		apiVersion: "apps/v1", kind: "Deployment",
		fixed: `{"spec": {"replicas": 0, "selector": {"matchLabels": {"app": "a"}},
			"template": {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "main"}]}}}}`,
		writeOnly: `{"spec": {"template": {"spec": {"containers": [{"name": "main", "env": [{"name": "TOKEN", "value": %q}]}]}}}}`,
		shared:    word(container + ".image"),
		knobs: []knob{
			knobOf("spec.revisionHistoryLimit", `0`, `1`, `null`).or(`10`), text("spec.template.metadata.annotations.note"),
			knobOf(container+".args", `["a"]`, `["a", "b"]`, `null`),
			knobOf(container+".resources.limits.cpu", `"500m"`, `"1"`, `null`),
			knobOf(container+".ports", `[{"containerPort": 80}]`, `[{"containerPort": 81, "name": "b"}, {"containerPort": 80}]`, `null`),
			knobOf("spec.template.spec.initContainers", `[{"name": "a", "image": "a", "env": [{"name": "A", "value": "1"}]}]`,
				`[{"name": "a", "image": "a", "env": [{"name": "B"}, {"name": "A", "value": "2"}]}]`, `null`),
		},
	},
	{
		apiVersion: "v1", kind: "Service", fixed: `{}`, writeOnly: `{"metadata": {"annotations": {"token": %q}}}`,
		shared: word("metadata.labels.shared"),
		knobs: []knob{
			knobOf("spec.type", `"ClusterIP"`, `"NodePort"`, `null`).or(`"ClusterIP"`),
			knobOf("spec.sessionAffinity", `"ClientIP"`, `null`).or(`"None"`),
			knobOf("spec.selector", `{"app": "a"}`, `{"app": "b", "tier": "c"}`, `null`),
			knobOf("spec.ports", `[{"port": 80}]`, `[{"port": 80, "targetPort": "web"}]`, `[{"name": "a", "port": 81}, {"name": "b", "port": 80}]`),
		},
	},
	{kind: "Free", fixed: `{}`, writeOnly: `{"spec": {"token": %q}}`, shared: word("spec.shared"), knobs: customKnobs},
	{
		kind: "Typed", fixed: `{}`, writeOnly: `{"spec": {"token": %q}}`, shared: word("spec.shared"), knobs: customKnobs, frozen: word("spec.class"),
		schema: `{"type": "object", "properties": {
			"shared": {"type": "string"}, "token": {"type": "string"}, "size": {"type": "integer"}, "mode": {"type": "string", "default": "auto"},
			"class": {"type": "string", "maxLength": 9, "x-kubernetes-validations": [{"rule": "self == oldSelf"}]},
			"tags": {"type": "object", "additionalProperties": {"type": "string"}},
			"block": {"type": "object", "properties": {"x": {"type": "integer"}, "y": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}},
			"groups": {"type": "array", "items": {"type": "array", "items": {"type": "string"}}},
			"zones": {"type": "array", "x-kubernetes-list-type": "set", "items": {"type": "string"}},
			"routes": {"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["host"], "items": {
				"type": "object", "required": ["host"], "properties": {"host": {"type": "string"}, "weight": {"type": "integer", "default": 5}}}}}}`,
	},
}
