package switchover

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	hcl1 "github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"
)

// cliConfig is what the user's CLI configuration says about installing providers.
type cliConfig struct {
	// installationFile has the provider_installation block. Without one it is "", and the CLI looks in terraform.d/plugins by itself.
	installationFile string
	methods          []installationMethod
	// overrides are the sources in dev_overrides.
	overrides   []string
	pluginCache string
}

// An installationMethod is a block such as direct or filesystem_mirror. Only the latter has a path.
type installationMethod struct {
	Path    string   `hcl:"path"`
	Include []string `hcl:"include"`
	Exclude []string `hcl:"exclude"`
}

func (r *Root) readCLIConfig() (cliConfig, error) {
	var config cliConfig
	for _, file := range cliConfigFiles(r.cli.isTofu) {
		text, err := readText(r.absolute(file))
		if err == nil {
			err = config.read(text, file)
		}
		if err != nil {
			return config, fmt.Errorf("reading the CLI configuration %s: %w", file, err)
		}
	}
	config.pluginCache = cmp.Or(os.Getenv("TF_PLUGIN_CACHE_DIR"), config.pluginCache)
	return config, nil
}

// cliConfigFiles lists the files that the CLI reads. They need not exist.
func cliConfigFiles(isTofu bool) []string {
	if chosen := cmp.Or(os.Getenv("TF_CLI_CONFIG_FILE"), os.Getenv("TERRAFORM_CONFIG")); chosen != "" {
		return []string{chosen}
	}
	home, _ := os.UserHomeDir()
	file, tofuFile, folder := filepath.Join(home, ".terraformrc"), filepath.Join(home, ".tofurc"), filepath.Join(home, ".terraform.d")
	if runtime.GOOS == "windows" {
		home = os.Getenv("APPDATA")
		file, tofuFile, folder = filepath.Join(home, "terraform.rc"), filepath.Join(home, "tofu.rc"), filepath.Join(home, "terraform.d")
	}
	if isTofu && exists(tofuFile) {
		file = tofuFile
	}
	if configHome := os.Getenv("XDG_CONFIG_HOME"); isTofu && configHome != "" {
		if !exists(file) {
			file = filepath.Join(configHome, "opentofu", "tofurc")
		}
		if !exists(folder) {
			folder = filepath.Join(configHome, "opentofu")
		}
	}
	files := []string{file}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".tfrc") || strings.HasSuffix(entry.Name(), ".tfrc.json") {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	return files
}

// read adds one file, which is in the first version of HCL or in JSON.
func (c *cliConfig) read(text []byte, name string) error {
	file, err := hcl1.ParseBytes(withoutByteOrderMark(text))
	if err != nil {
		// The parser's message may quote a credential.
		return errors.New("its syntax is wrong. Any command of the CLI shows where")
	}
	top := itemsOf(file.Node)
	for _, item := range top.Filter("plugin_cache_dir").Items {
		if err := hcl1.DecodeObject(&c.pluginCache, item.Val); err != nil {
			return err
		}
	}
	for _, installation := range top.Filter("provider_installation").Items {
		c.installationFile = name
		methods := itemsOf(installation.Val).Items
		if len(installation.Keys) > 0 {
			// The JSON parser joins the keys of nested objects.
			methods = []*ast.ObjectItem{installation}
		}
		for _, method := range methods {
			if err := c.readMethod(method); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *cliConfig) readMethod(item *ast.ObjectItem) error {
	if item.Keys[0].Token.Value() == "dev_overrides" {
		for _, override := range itemsOf(item.Val).Items {
			c.overrides = append(c.overrides, fmt.Sprint(override.Keys[0].Token.Value()))
		}
		return nil
	}
	var method installationMethod
	err := hcl1.DecodeObject(&method, item.Val)
	c.methods = append(c.methods, method)
	return err
}

func itemsOf(node ast.Node) *ast.ObjectList {
	switch node := node.(type) {
	case *ast.ObjectList:
		return node
	case *ast.ObjectType:
		return node.List
	}
	return &ast.ObjectList{}
}

func (m installationMethod) serves(provider address, defaultHost string) bool {
	matches := func(pattern string) bool {
		isMatch, _ := path.Match(string(addressOf(pattern, defaultHost)), string(provider))
		return isMatch
	}
	return (len(m.Include) == 0 || slices.ContainsFunc(m.Include, matches)) && !slices.ContainsFunc(m.Exclude, matches)
}

// isRootMirror reports whether a mirror's path is the root's terraform.d/plugins.
func (r *Root) isRootMirror(mirror string) bool {
	if mirror == "" {
		return false
	}
	if r.absolute(mirror) == r.path(pluginsFolder) {
		return true
	}
	resolved, err := filepath.EvalSymlinks(r.absolute(mirror))
	return err == nil && resolved == r.path(pluginsFolder)
}

// initFinds reports whether init would take a version of a provider from the root's terraform.d/plugins.
// The CLI takes a package from the first method that has its version.
func (r *Root) initFinds(config cliConfig, provider address, version string) bool {
	for _, method := range config.methods {
		if !method.serves(provider, r.cli.defaultHost()) {
			continue
		}
		if r.isRootMirror(method.Path) {
			return true
		}
		if mayBeReleased(version) {
			return false
		}
	}
	return config.installationFile == ""
}

// checkOverrides refuses a provider that the CLI runs from a developer's folder, whatever is installed.
func (r *Root) checkOverrides(config cliConfig, providers []address) error {
	for _, source := range config.overrides {
		if slices.Contains(providers, addressOf(source, r.cli.defaultHost())) {
			return fmt.Errorf("dev_overrides in %s decides which program runs as %s. Remove that line, and try again", config.installationFile, source)
		}
	}
	return nil
}

// checkInstallation says what to add if the next init would not find the versions that are to be offered.
func (r *Root) checkInstallation(config cliConfig, offered map[address]string) error {
	if err := r.checkOverrides(config, sortedAddresses(offered)); err != nil {
		return err
	}
	var hidden []string
	for _, provider := range sortedAddresses(offered) {
		if !r.initFinds(config, provider, offered[provider]) {
			hidden = append(hidden, fmt.Sprintf("%q", provider))
		}
	}
	if len(hidden) == 0 {
		return nil
	}
	return fmt.Errorf(`the provider_installation block in %s keeps init from taking providers from %s.
Add this as the first entry of that block, and run `+"`%s`"+` again:

  filesystem_mirror {
    path    = %q
    include = [%s]
  }

Other roots that use these providers then need that folder too, even if it is empty.
To leave them alone, add the entry to a copy of the file, and name the copy in TF_CLI_CONFIG_FILE for this root`,
		config.installationFile, pluginsFolder, r.ownCommand("switch"), pluginsFolder, strings.Join(hidden, ", "))
}

// pluginDirOptions returns the folders that the last init was given with -plugin-dir. They take the place of all other sources.
func (r *Root) pluginDirOptions() []string {
	var folders []string
	text, err := readText(r.dataPath("plugin_path"))
	if err != nil || json.Unmarshal(text, &folders) != nil {
		return nil
	}
	return folders
}
