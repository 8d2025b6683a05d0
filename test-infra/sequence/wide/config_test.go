package wide

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	typeBundle   = "kubernetes_bundle"
	typeManifest = "kubernetes_manifest"
	typePatch    = "kubernetes_patch"
)

// A resource is one resource block.
type resource struct {
	typeName, name string
	// objects are keys of the configuration's objects. A patch has its target here.
	objects        []key
	adopt          bool
	hasImport      bool
	deletionPolicy string
	allowDataLoss  []key
}

func (r *resource) address() string { return r.typeName + "." + r.name }

func (r *resource) isBundle() bool { return r.typeName == typeBundle }

// takesYAML reports whether the resource is a bundle or a manifest, which share their arguments.
func (r *resource) takesYAML() bool { return r.isBundle() || r.typeName == typeManifest }

func (r *resource) lists(object key) bool { return slices.Contains(r.objects, object) }

func (r *resource) removeObject(unwanted key) {
	r.objects = slices.DeleteFunc(r.objects, func(object key) bool { return object == unwanted })
}

// A configuration is the root module. Two resources that list the same object describe it alike.
type configuration struct {
	resources []*resource
	// objects also keeps the objects that have been dropped, so that they can come back.
	objects        map[key]object
	protectedKinds []string
	// forgotten are the addresses of the removed blocks.
	forgotten []string
}

func (c configuration) clone() configuration {
	copied := configuration{
		objects:        maps.Clone(c.objects),
		protectedKinds: slices.Clone(c.protectedKinds),
		forgotten:      slices.Clone(c.forgotten),
	}
	for _, original := range c.resources {
		block := *original
		block.objects = slices.Clone(block.objects)
		block.allowDataLoss = slices.Clone(block.allowDataLoss)
		copied.resources = append(copied.resources, &block)
	}
	return copied
}

func (c configuration) findResource(address string) *resource {
	for _, block := range c.resources {
		if block.address() == address {
			return block
		}
	}
	return nil
}

func (c *configuration) removeResource(unwanted *resource) {
	c.resources = slices.DeleteFunc(c.resources, func(block *resource) bool { return block == unwanted })
}

// listHolders returns the resources that declare the object. A patch declares none.
func (c configuration) listHolders(object key) []*resource {
	return filter(c.resources, func(block *resource) bool {
		return block.typeName != typePatch && block.lists(object)
	})
}

// listDeclared returns the objects that some resource declares, hooks too, in a fixed order.
func (c configuration) listDeclared() []object {
	return filter(c.listObjects(), func(o object) bool { return len(c.listHolders(o.key())) > 0 })
}

func (c configuration) listObjects() []object {
	var all []object
	for _, name := range slices.Sorted(maps.Keys(c.objects)) {
		all = append(all, c.objects[name])
	}
	return all
}

// listDependencies returns the other resources that declare a Namespace or CRD of this resource's objects.
func (c configuration) listDependencies(block *resource) []*resource {
	var needed []*resource
	for _, name := range block.objects {
		for _, container := range c.objects[name].containers() {
			for _, holder := range c.listHolders(container) {
				if holder != block && !slices.Contains(needed, holder) {
					needed = append(needed, holder)
				}
			}
		}
	}
	return needed
}

// isSound reports whether every object has its Namespace and its CRD, and depends_on makes no cycle.
func (c configuration) isSound(home key) bool {
	for _, declared := range c.listDeclared() {
		for _, container := range declared.containers() {
			if container != home && len(c.listHolders(container)) == 0 {
				return false
			}
		}
	}
	return !slices.ContainsFunc(c.resources, func(block *resource) bool { return c.hasCycle(block, nil) })
}

func (c configuration) hasCycle(block *resource, path []*resource) bool {
	if slices.Contains(path, block) {
		return true
	}
	return slices.ContainsFunc(c.listDependencies(block), func(next *resource) bool {
		return c.hasCycle(next, append(slices.Clone(path), block))
	})
}

// unknowns says which values are unknown in a plan. Each depends on a terraform_data whose input has changed.
type unknowns struct {
	connection bool
	// yaml has the addresses of bundles and manifests.
	yaml []string
	// edition is the input of the terraform_data resources. It grows with every plan that has unknown values.
	edition int
}

func renderUnknownIf(unknown bool, source, expression string) string {
	if !unknown {
		return expression
	}
	return fmt.Sprintf(`terraform_data.%s.output < 0 ? "" : %s`, source, expression)
}

// renderFiles returns the module's files by name.
func (c configuration) renderFiles(unknown unknowns) map[string]string {
	var text strings.Builder
	fmt.Fprintf(&text, "provider \"kubernetes\" {\nconfig_path = %s\n", renderUnknownIf(unknown.connection, "connection", `"kubeconfig"`))
	if len(c.protectedKinds) > 0 {
		fmt.Fprintf(&text, "protected_kinds = %s\n", toJSON(c.protectedKinds))
	}
	text.WriteString("}\n")
	for _, source := range []string{"connection", "yaml"} {
		fmt.Fprintf(&text, "resource \"terraform_data\" %q { input = %d }\n", source, unknown.edition)
	}
	files := map[string]string{}
	for _, block := range c.resources {
		text.WriteString(c.renderResource(block, slices.Contains(unknown.yaml, block.address())))
		if block.takesYAML() {
			files[block.name+".yaml"] = c.renderYAML(block)
		}
		if block.hasImport {
			fmt.Fprintf(&text, "import {\nto = %s\nid = %q\n}\n", block.address(), c.renderImportID(block))
		}
	}
	for _, address := range c.forgotten {
		fmt.Fprintf(&text, "removed {\nfrom = %s\nlifecycle { destroy = false }\n}\n", address)
	}
	files["main.tf"] = text.String()
	return files
}

func (c configuration) renderYAML(block *resource) string {
	var text strings.Builder
	for _, name := range block.objects {
		document := c.objects[name]
		folder := "templates"
		if document.inCRDsFolder {
			folder = "crds"
		}
		fmt.Fprintf(&text, "---\n# Source: shop/%s/all.yaml\n%s\n", folder, document.renderJSON(document.metadata()))
	}
	return text.String()
}

func (c configuration) renderImportID(block *resource) string {
	target := c.objects[block.objects[0]]
	id := strings.TrimPrefix(target.namespace+"/"+target.name, "/")
	if block.typeName == typeManifest {
		return target.apiVersion() + "/" + target.kind + "/" + id
	}
	return id
}

func (c configuration) renderResource(block *resource, yamlIsUnknown bool) string {
	var lines []string
	yaml := renderUnknownIf(yamlIsUnknown, "yaml", fmt.Sprintf("file(%q)", block.name+".yaml"))
	switch block.typeName {
	case typeBundle:
		lines = append(lines, "yaml = "+yaml)
	case typeManifest:
		lines = append(lines, "manifest = yamldecode("+yaml+")")
	case typePatch:
		lines = append(lines, renderPatch(c.objects[block.objects[0]]))
	default:
		lines = append(lines, renderTyped(c.objects[block.objects[0]]))
	}
	if block.takesYAML() {
		lines = append(lines, "timeouts {\ncreate = \"90s\"\nupdate = \"90s\"\ndelete = \"90s\"\n}")
	}
	if block.adopt {
		lines = append(lines, "adopt = true")
	}
	if block.deletionPolicy != "" {
		lines = append(lines, fmt.Sprintf("deletion_policy = %q", block.deletionPolicy))
	}
	if len(block.allowDataLoss) > 0 {
		lines = append(lines, "allow_data_loss = "+toJSON(block.allowDataLoss))
	}
	var dependencies []string
	for _, needed := range c.listDependencies(block) {
		dependencies = append(dependencies, needed.address())
	}
	if len(dependencies) > 0 {
		lines = append(lines, "depends_on = ["+strings.Join(dependencies, ", ")+"]")
	}
	return fmt.Sprintf("resource %q %q {\n%s\n}\n", block.typeName, block.name, strings.Join(lines, "\n"))
}

const patchAnnotation = "example.test/patched"

func renderPatch(target object) string {
	return "manifest = " + toJSON(map[string]any{
		"apiVersion": target.apiVersion(),
		"kind":       target.kind,
		"metadata": map[string]any{
			"namespace":   target.namespace,
			"name":        target.name,
			"annotations": map[string]string{patchAnnotation: fmt.Sprint(target.revision)},
		},
	})
}

func renderTyped(o object) string {
	opening := "metadata {"
	if o.kind == kindPolicy {
		opening = "metadata = {"
	}
	lines := []string{opening, fmt.Sprintf("name = %q", o.name), "labels = " + toJSON(o.labels())}
	if o.namespace != "" {
		lines = append(lines, fmt.Sprintf("namespace = %q", o.namespace))
	}
	return strings.Join(append(lines, "}", o.fill(kinds[o.kind].typedBody)), "\n")
}

// toJSON is for strings, and for maps and lists of them, which always encode.
func toJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func filter[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !wanted(item) })
}
