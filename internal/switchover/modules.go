package switchover

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// configuration is what a root and all its modules ask of providers.
type configuration struct {
	// constraints has an entry for every provider that is required or implied.
	constraints map[address][]constraint
	uses        []providerUse
}

// A providerUse is a provider block, a resource, a data source or an ephemeral resource.
type providerUse struct {
	provider address
	// module is the prefix of addresses, such as "module.web.".
	module string
	block  *hcl.Block
}

var errModuleNotInstalled = errors.New("a module is not installed")

// readConfiguration installs the modules if one is missing.
func (r *Root) readConfiguration(ctx context.Context) (*configuration, error) {
	config, err := r.readInstalledModules()
	if !errors.Is(err, errModuleNotInstalled) {
		return config, err
	}
	if _, err := r.run(ctx, "get"); err != nil {
		return nil, err
	}
	return r.readInstalledModules()
}

func (r *Root) readInstalledModules() (*configuration, error) {
	folders, err := r.moduleFolders()
	if err != nil {
		return nil, err
	}
	config := &configuration{constraints: map[address][]constraint{}}
	// The manifest keeps modules that are no longer called, so the calls are followed from the root.
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		key := queue[0]
		folder, isListed := folders[key]
		if !isListed || !exists(folder) {
			return nil, fmt.Errorf("%w: %s. Run `%s init`", errModuleNotInstalled, key, r.cli.program)
		}
		module, err := r.readModule(folder)
		if err != nil {
			return nil, err
		}
		config.add(module, key, r.cli.defaultHost())
		for _, name := range module.calls {
			queue = append(queue, strings.TrimPrefix(key+"."+name, "."))
		}
	}
	return config, nil
}

// moduleFolders returns the installed modules by their keys, such as "web.database". The root's key is "".
func (r *Root) moduleFolders() (map[string]string, error) {
	path := r.dataPath("modules", "modules.json")
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	var manifest struct{ Modules []struct{ Key, Dir string } }
	if len(text) > 0 {
		if err := json.Unmarshal(text, &manifest); err != nil {
			return nil, fmt.Errorf("%s is damaged. Delete it and run `%s init`: %w", path, r.cli.program, err)
		}
	}
	folders := map[string]string{"": r.folder}
	for _, module := range manifest.Modules {
		folders[module.Key] = r.absolute(module.Dir)
	}
	return folders, nil
}

func (c *configuration) add(m *module, key, defaultHost string) {
	resolve := func(localName string) address {
		source := m.required[localName].source
		if source == "" {
			source = localName
		}
		return addressOf(source, defaultHost)
	}
	require := func(provider address, more ...constraint) {
		more = slices.DeleteFunc(more, func(c constraint) bool { return strings.TrimSpace(c.text) == "" })
		c.constraints[provider] = append(c.constraints[provider], more...)
	}
	for localName, required := range m.required {
		require(resolve(localName), required.constraint)
	}
	prefix := ""
	if key != "" {
		prefix = "module." + strings.ReplaceAll(key, ".", ".module.") + "."
	}
	for _, block := range m.blocks {
		localName, version := providerNamedIn(block)
		if localName == "" {
			continue
		}
		require(resolve(localName), version)
		c.uses = append(c.uses, providerUse{provider: resolve(localName), module: prefix, block: block})
	}
}

// providerNamedIn returns the local name of a block's provider, and the constraint that an old provider block may have.
func providerNamedIn(block *hcl.Block) (localName string, version constraint) {
	content, _, _ := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "provider"}, {Name: "version"}}})
	if block.Type == "provider" {
		if attribute := content.Attributes["version"]; attribute != nil {
			version = constraintIn(attribute.Expr)
		}
		return block.Labels[0], version
	}
	attribute := content.Attributes["provider"]
	if attribute == nil {
		localName, _, _ = strings.Cut(block.Labels[0], "_")
		return localName, version
	}
	if traversal, diagnostics := hcl.AbsTraversalForExpr(attribute.Expr); !diagnostics.HasErrors() {
		return traversal.RootName(), version
	}
	// OpenTofu allows an index after the alias, and old modules quote the reference.
	if references := attribute.Expr.Variables(); len(references) > 0 {
		return references[0].RootName(), version
	}
	localName, _, _ = strings.Cut(constantIn(attribute.Expr), ".")
	return localName, version
}

// module is what one folder's files say.
type module struct {
	// required is by local name.
	required map[string]requirement
	blocks   []*hcl.Block
	calls    []string
}

type requirement struct {
	source     string
	constraint constraint
}

var fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "terraform"},
	{Type: "required_providers"},
	{Type: "check", LabelNames: []string{"name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "resource", LabelNames: []string{"type", "name"}},
	{Type: "data", LabelNames: []string{"type", "name"}},
	{Type: "ephemeral", LabelNames: []string{"type", "name"}},
}}

func (r *Root) readModule(folder string) (*module, error) {
	names, err := configurationFiles(folder, r.cli.isTofu)
	if err != nil {
		return nil, err
	}
	m := &module{required: map[string]requirement{}}
	for _, name := range names {
		file, err := r.parseFile(filepath.Join(folder, name))
		if err != nil {
			return nil, err
		}
		m.read(file.Body)
	}
	return m, nil
}

func (r *Root) parseFile(path string) (*hcl.File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	name := strings.TrimPrefix(path, r.folder+string(filepath.Separator))
	var (
		file        *hcl.File
		diagnostics hcl.Diagnostics
	)
	if strings.HasSuffix(path, ".json") {
		file, diagnostics = hcljson.Parse(withoutByteOrderMark(text), name)
	} else {
		file, diagnostics = hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	}
	if diagnostics.HasErrors() {
		return nil, fmt.Errorf("correct the configuration first: %w", diagnostics)
	}
	return file, nil
}

// read takes what it understands, and leaves the errors to the CLI. A later requirement replaces an earlier one, as an override file's does.
func (m *module) read(body hcl.Body) {
	content, _, _ := body.PartialContent(fileSchema)
	for _, block := range content.Blocks {
		switch block.Type {
		case "terraform", "check":
			m.read(block.Body)
		case "required_providers":
			attributes, _ := block.Body.JustAttributes()
			for localName, attribute := range attributes {
				m.required[localName] = requirementIn(attribute.Expr)
			}
		case "module":
			if !slices.Contains(m.calls, block.Labels[0]) {
				m.calls = append(m.calls, block.Labels[0])
			}
		default:
			m.blocks = append(m.blocks, block)
		}
	}
}

// requirementIn reads an object with a source and a version, or the older form that is only a version.
func requirementIn(expression hcl.Expression) requirement {
	pairs, diagnostics := hcl.ExprMap(expression)
	if diagnostics.HasErrors() {
		return requirement{constraint: constraintIn(expression)}
	}
	var required requirement
	for _, pair := range pairs {
		switch constantIn(pair.Key) {
		case "source":
			required.source = constantIn(pair.Value)
		case "version":
			required.constraint = constraintIn(pair.Value)
		}
	}
	return required
}

func constraintIn(expression hcl.Expression) constraint {
	return constraint{text: constantIn(expression), place: placeOf(expression.Range())}
}

func placeOf(where hcl.Range) string {
	return fmt.Sprintf("%s:%d", where.Filename, where.Start.Line)
}

// constantIn returns "" for an expression that is not a constant text or number.
func constantIn(expression hcl.Expression) string {
	value, diagnostics := expression.Value(nil)
	if diagnostics.HasErrors() {
		return ""
	}
	text, err := convert.Convert(value, cty.String)
	if err != nil || text.IsNull() || !text.IsKnown() {
		return ""
	}
	return text.AsString()
}

// configurationFiles returns the names of the files that the CLI reads, with the override files last.
func configurationFiles(folder string, isTofu bool) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var primary, overrides []string
	for _, entry := range entries {
		name := entry.Name()
		withoutJSON := strings.TrimSuffix(name, ".json")
		extension := filepath.Ext(withoutJSON)
		stem := strings.TrimSuffix(withoutJSON, extension)
		isRead := extension == ".tf" || isTofu && extension == ".tofu"
		isShadowed := isTofu && extension == ".tf" && exists(filepath.Join(folder, stem+".tofu"+name[len(withoutJSON):]))
		if !isRead || isShadowed || entry.IsDir() || strings.HasPrefix(name, ".") {
			continue
		}
		if stem == "override" || strings.HasSuffix(stem, "_override") {
			overrides = append(overrides, name)
		} else {
			primary = append(primary, name)
		}
	}
	return append(primary, overrides...), nil
}
