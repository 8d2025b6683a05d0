package wide

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
)

// A transcript keeps what a workspace would log, so that a failure prints only the last step.
type transcript struct {
	testing.TB
	entries []string
}

func (t *transcript) Logf(format string, args ...any) {
	t.entries = append(t.entries, fmt.Sprintf(format, args...))
}

// terraform is a workspace, with ways to read its saved plan and its state.
// Package cli fails the test if the provider panics or if the CLI says "Provider produced".
type terraform struct {
	*cli.Workspace
	transcript *transcript
}

const (
	planFile  = "saved.plan"
	stateFile = "terraform.tfstate"
)

func newTerraform(t *testing.T, program string) terraform {
	log := &transcript{TB: t}
	tf := terraform{Workspace: cli.NewEmpty(log, program), transcript: log}
	tf.Write("providers.tf", fmt.Sprintf("terraform {\nrequired_providers {\nkubernetes = { source = %q }\n}\n}\n", cli.Source))
	return tf
}

func (tf terraform) writeFiles(files map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		tf.Write(name, files[name])
		tf.transcript.Logf("file %s\n%s", name, files[name])
	}
}

// A plannedChange is what the saved plan's JSON says of one resource.
type plannedChange struct {
	action  action
	imports bool
}

func (tf terraform) readSavedPlan() map[string]plannedChange {
	logged := len(tf.transcript.entries)
	shown := tf.Run("show", "-json", planFile)
	require.Zero(tf.transcript, shown.ExitCode, shown.Output)
	tf.transcript.entries = tf.transcript.entries[:logged]
	var plan struct {
		Resources []struct {
			Address string
			Change  struct {
				Actions   []string
				Importing any
			}
		} `json:"resource_changes"`
	}
	require.NoError(tf.transcript, json.NewDecoder(strings.NewReader(shown.Output)).Decode(&plan))
	changes := map[string]plannedChange{}
	for _, planned := range plan.Resources {
		change := plannedChange{imports: planned.Change.Importing != nil}
		switch strings.Join(planned.Change.Actions, ",") {
		case "delete":
			change.action = destroy
		case "delete,create", "create,delete":
			change.action = replace
		}
		changes[planned.Address] = change
	}
	return changes
}

// A storedResource is what the state says of one resource.
type storedResource struct {
	objects, hooks, allowDataLoss []key
	// unclaimed are what a replaced bundle has left, and what this one's next refresh takes on.
	unclaimed      []key
	deletionPolicy string
	tainted        bool
}

type storedAttributes struct {
	Objects, Hooks map[key]any
	AllowDataLoss  []key  `json:"allow_data_loss"`
	DeletionPolicy string `json:"deletion_policy"`
	ID             string
	Manifest       struct {
		Value struct {
			APIVersion, Kind string
			Metadata         struct{ Namespace, Name string }
		}
	}
}

// readStateFile returns nil if there is no state yet.
func (tf terraform) readStateFile() []byte {
	text, err := os.ReadFile(filepath.Join(tf.Dir, stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	require.NoError(tf.transcript, err)
	return text
}

// readState returns the provider's resources by address.
func (tf terraform) readState() map[string]storedResource {
	text := tf.readStateFile()
	if len(text) == 0 {
		return nil
	}
	var state struct {
		Resources []struct {
			Type, Name string
			Instances  []struct {
				Status     string
				Attributes storedAttributes
				Private    []byte
			}
		}
	}
	require.NoError(tf.transcript, json.Unmarshal(text, &state))
	resources := map[string]storedResource{}
	for _, stored := range state.Resources {
		if stored.Type == "terraform_data" || len(stored.Instances) == 0 {
			continue
		}
		attributes := stored.Instances[0].Attributes
		resources[stored.Type+"."+stored.Name] = storedResource{
			objects:        attributes.listObjects(stored.Type),
			unclaimed:      tf.listUnclaimed(stored.Type, stored.Instances[0].Private),
			hooks:          attributes.listHooks(),
			allowDataLoss:  attributes.AllowDataLoss,
			deletionPolicy: attributes.DeletionPolicy,
			tainted:        stored.Instances[0].Status == "tainted",
		}
	}
	return resources
}

func (tf terraform) listUnclaimed(typeName string, private []byte) []key {
	var stored struct {
		Data struct{ Unclaimed map[key]json.RawMessage }
	}
	if typeName == typeBundle && len(private) > 0 {
		require.NoError(tf.transcript, json.Unmarshal(private, &stored))
	}
	return slices.Collect(maps.Keys(stored.Data.Unclaimed))
}

func (a storedAttributes) listObjects(typeName string) []key {
	if typeName == typeManifest {
		manifest := a.Manifest.Value
		group := strings.TrimSuffix(strings.TrimSuffix(manifest.APIVersion, "v1"), "/")
		return []key{newKey(manifest.Kind, group, manifest.Metadata.Namespace, manifest.Metadata.Name)}
	}
	for name, known := range kinds {
		if known.typedResource == typeName {
			// A typed resource's id has the namespace too.
			return []key{newKey(name, known.group, "", a.ID)}
		}
	}
	return slices.Collect(maps.Keys(a.Objects))
}

// listHooks cuts off the events, which follow a hook's key in brackets.
func (a storedAttributes) listHooks() []key {
	var hooks []key
	for entry := range a.Hooks {
		name, _, _ := strings.Cut(string(entry), " ")
		hooks = append(hooks, key(name))
	}
	return hooks
}

var (
	diagnosticAddress = regexp.MustCompile(` with (kubernetes_\w+\.\w+),`)
	adviceLine        = regexp.MustCompile(`allow_data_loss = (\[ ?"[^\]]*\])`)
	changedAddress    = regexp.MustCompile(`(?m)^  # (\w+\.\w+) (?:will|must|is tainted)`)
)

// findAddress returns the resource that the CLI printed with a diagnostic, or "" if it printed none.
func findAddress(diagnostic string) string {
	match := diagnosticAddress.FindStringSubmatch(diagnostic)
	if match == nil {
		return ""
	}
	return match[1]
}

// findAdvice returns the keys of the allow_data_loss line that an error gives, or nil if it gives none.
// The CLI may quote the configuration's own line first, so the last line counts.
func findAdvice(diagnostic string) ([]key, error) {
	matches := adviceLine.FindAllStringSubmatch(diagnostic, -1)
	if matches == nil {
		return nil, nil
	}
	var keys []key
	err := json.Unmarshal([]byte(matches[len(matches)-1][1]), &keys)
	return keys, err
}

func listChangedAddresses(plan cli.Result) []string {
	var addresses []string
	for _, match := range changedAddress.FindAllStringSubmatch(plan.Output, -1) {
		addresses = append(addresses, match[1])
	}
	return addresses
}
