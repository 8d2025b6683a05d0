package switchover

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	tfjson "github.com/hashicorp/terraform-json"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/resource/kubectl"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// stateFormat is the version of the state's format in every CLI that runs our providers.
const stateFormat = json.Number("4")

// partialTypes set a part of an object, whose fields must be handed back in the cluster.
var partialTypes = []string{
	"kubernetes_annotations", "kubernetes_config_map_v1_data", "kubernetes_env", "kubernetes_labels", "kubernetes_node_taint", "kubernetes_secret_v1_data",
}

// A rewrite is a state as the original providers can open it.
type rewrite struct {
	// text has the next serial number. It is nil if the state needs no change.
	text []byte
	// obstacles say what the originals cannot take. If there are any, the rest does not count.
	obstacles []string
	// partials are the addresses of the resources of partialTypes.
	partials []string
	// cautions say what our state knows of a resource and the original's cannot.
	cautions []string
}

// rewriteState works on the JSON tree, so that all it does not know stays as it is.
func rewriteState(text []byte, originals map[address]original) (rewrite, error) {
	var result rewrite
	if text == nil {
		return result, nil
	}
	state, err := decodeObject(text)
	if err != nil || state["version"] != stateFormat {
		return result, errors.New("the state is not in a format that this release of kubemorph knows")
	}
	before, err := json.Marshal(state)
	if err != nil {
		return result, err
	}
	for _, resource := range payload.List(state, "resources") {
		result.rewriteResource(payload.Object(resource), originals)
	}
	after, err := json.Marshal(state)
	if err != nil || bytes.Equal(before, after) {
		return result, err
	}
	state["serial"] = numberIn(state["serial"]) + 1
	result.text, err = json.Marshal(state)
	return result, err
}

func decodeObject(text []byte) (map[string]any, error) {
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&object)
	return object, err
}

// numberIn returns 0 for what is not a whole number.
func numberIn(value any) uint64 {
	text, _ := value.(json.Number)
	number, _ := strconv.ParseUint(string(text), 10, 64)
	return number
}

func (r *rewrite) rewriteResource(resource map[string]any, originals map[address]original) {
	o, isSwitched := originalOf(resource, originals)
	instances := payload.List(resource, "instances")
	if !isSwitched || len(instances) == 0 {
		return
	}
	mode, typeName, name := payload.Text(resource, "mode"), payload.Text(resource, "type"), addressInState(resource)
	schema := schemaOfType(o.schema, mode, typeName)
	if schema == nil {
		r.obstacles = append(r.obstacles, fmt.Sprintf("%s has a type that %s lacks", name, o))
		return
	}
	if slices.Contains(partialTypes, typeName) {
		r.partials = append(r.partials, name)
	}
	for _, instance := range instances {
		if caution := cautionFor(payload.Object(instance)); caution != "" {
			r.cautions = append(r.cautions, name+keyInState(instance)+" "+caution)
		}
		if err := rewriteInstance(payload.Object(instance), mode, typeName, schema); err != nil {
			r.obstacles = append(r.obstacles, fmt.Sprintf("%s cannot be stored for %s: %v", name, o, err))
			return
		}
	}
}

var providerInState = regexp.MustCompile(`provider\["([^"]+)"\]`)

// originalOf disregards the host, since OpenTofu opens a state that has Terraform's.
func originalOf(resource map[string]any, originals map[address]original) (original, bool) {
	reference := payload.Text(resource, "provider")
	if instances := payload.List(resource, "instances"); reference == "" && len(instances) > 0 {
		// OpenTofu stores the provider with each instance if the provider has for_each.
		reference = payload.Text(instances[0], "provider")
	}
	match := providerInState.FindStringSubmatch(reference)
	if match == nil {
		return original{}, false
	}
	provider := address(match[1])
	if o, found := originals[provider]; found || provider.host() != terraformHost {
		return o, found
	}
	o, found := originals[addressOf(provider.source(), tofuHost)]
	return o, found
}

func addressInState(resource map[string]any) string {
	name := payload.Text(resource, "type") + "." + payload.Text(resource, "name")
	if payload.Text(resource, "mode") == "data" {
		name = "data." + name
	}
	if module := payload.Text(resource, "module"); module != "" {
		name = module + "." + name
	}
	return name
}

// keyInState returns an instance's key as an address has it, or "".
func keyInState(instance any) string {
	key := payload.At(instance, "index_key")
	if key == nil {
		return ""
	}
	// It has just been read from JSON.
	text, _ := json.Marshal(key)
	return "[" + string(text) + "]"
}

// cautionFor returns what is lost with an instance's private data, or "".
func cautionFor(instance map[string]any) string {
	// Damaged private data is reported when it is removed.
	text, _ := base64.StdEncoding.DecodeString(payload.Text(instance, "private"))
	private, _ := decodeObject(text)
	isSet := func(key string) bool {
		return payload.At(private, "data", key) == true || payload.At(private, "kubemorph_typed", key) == true
	}
	switch {
	case isSet("expired"):
		return "is a Job that has completed and removed itself. The original provider will plan to run it again, so take it out of the configuration first."
	case isSet("unfinished"), isSet("unrecordedWrite"), payload.Text(instance, "attributes", "pending") != "":
		return "has an apply that did not finish. The original provider may plan no change for it, so check its object."
	}
	return ""
}

func rewriteInstance(instance map[string]any, mode, typeName string, schema *tfjson.Schema) error {
	attributes, err := attributesForOriginal(payload.Object(instance, "attributes"), mode, typeName)
	if err != nil {
		return err
	}
	wanted := typeOfBlock(schema.Block)
	if err := fitToType(attributes, wanted, ""); err != nil {
		return err
	}
	instance["attributes"] = attributes

	// The CLI refuses a version above the provider's. Our states have the layout of the older versions too.
	version := min(numberIn(instance["schema_version"]), schema.Version)
	instance["schema_version"] = version

	// Terraform refuses an identity that the provider does not know. A provider that has one stores it at the next refresh.
	if instance["identity"] != nil {
		delete(instance, "identity")
		delete(instance, "identity_schema_version")
	}
	if paths := payload.List(instance, "sensitive_attributes"); len(paths) > 0 {
		instance["sensitive_attributes"] = slices.DeleteFunc(paths, func(path any) bool { return !isInType(payload.List(path), wanted) })
	}
	return removeOwnPrivateData(instance, version)
}

// attributesForOriginal undoes the hiding of values where the original's refresh does not.
func attributesForOriginal(attributes map[string]any, mode, typeName string) (map[string]any, error) {
	switch {
	case mode == "managed" && typeName == "kubectl_manifest":
		return kubectl.AttributesForPeer(attributes)
	case mode == "managed" && typeName == "kubernetes_manifest":
		return withObjectForOriginal(attributes)
	}
	return attributes, nil
}

// withObjectForOriginal leaves in `object` only what hashicorp/kubernetes can convert to the kind's schema before it refreshes.
// That schema has no status, and a placeholder need not have the type of its field.
func withObjectForOriginal(attributes map[string]any) (map[string]any, error) {
	// A state has each dynamic attribute as a value beside its type.
	view := morph.View{Object: payload.At(attributes, "object", "value"), Hidden: payload.At(attributes, "sensitive_object", "value")}
	_, isOurObject := attributes["sensitive_object"]
	if !isOurObject || view.Object == nil {
		return attributes, nil
	}
	whole := payload.Without(payload.Object(view.Whole()), "status")
	text, err := json.Marshal(whole)
	if err != nil {
		return nil, err
	}
	wholeType, err := ctyjson.ImpliedType(text)
	if err != nil {
		return nil, err
	}
	return payload.With(attributes, map[string]any{"value": whole, "type": wholeType}, "object"), nil
}

// removeOwnPrivateData leaves what the plugin SDK has stored, such as timeouts.
func removeOwnPrivateData(instance map[string]any, schemaVersion uint64) error {
	text, err := base64.StdEncoding.DecodeString(payload.Text(instance, "private"))
	if err != nil {
		return errors.New("its private data is damaged")
	}
	// Private data that is not a JSON object is the original's own.
	private, _ := decodeObject(text)
	if private["kubemorph"] != nil {
		delete(instance, "private")
		return nil
	}
	stored, hasVersion := private["schema_version"].(string)
	version := strconv.FormatUint(schemaVersion, 10)
	if private["kubemorph_typed"] == nil && (!hasVersion || stored == version) {
		return nil
	}
	delete(private, "kubemorph_typed")
	if hasVersion {
		private["schema_version"] = version
	}
	text, err = json.Marshal(private)
	instance["private"] = base64.StdEncoding.EncodeToString(text)
	return err
}
