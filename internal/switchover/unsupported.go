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

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
)

// An obstacle is something in the configuration or a state that an original provider cannot take.
type obstacle struct {
	// place is a file and line, or a workspace.
	place, text string
}

// metaArguments are the CLI's own arguments and blocks, which no schema lists.
var metaArguments = []string{"alias", "connection", "count", "depends_on", "for_each", "lifecycle", "provider", "provisioner", "version", "_"}

// unsupportedIn lists the types, arguments and blocks that the originals lack.
// The CLI's validation finds these too, but stops at the first in each chain of dependencies.
func unsupportedIn(config *configuration, originals map[address]original) []obstacle {
	var obstacles []obstacle
	for _, use := range config.uses {
		o, isSwitched := originals[use.provider]
		if !isSwitched {
			continue
		}
		schema, name := o.schema.ConfigSchema, fmt.Sprintf("provider %q", use.block.Labels[0])
		if use.block.Type != "provider" {
			schema = schemaOfType(o.schema, use.block.Type, use.block.Labels[0])
			name = use.module + strings.TrimPrefix(use.block.Type+"."+strings.Join(use.block.Labels, "."), "resource.")
		}
		if schema == nil {
			obstacles = append(obstacles, obstacle{placeOf(use.block.DefRange), fmt.Sprintf("%s has a type that %s lacks", name, o)})
			continue
		}
		// JSON does not tell blocks from arguments, and is left to the CLI.
		body, isNative := use.block.Body.(*hclsyntax.Body)
		if !isNative {
			continue
		}
		for _, argument := range unsupportedArguments(body, schema.Block, "") {
			if !slices.Contains(metaArguments, argument.text) {
				obstacles = append(obstacles, obstacle{argument.place, fmt.Sprintf("%s sets %s, which %s lacks", name, argument.text, o)})
			}
		}
	}
	return obstacles
}

// schemaOfType takes a block's keyword or a state's mode, and returns nil for a type that the provider lacks.
func schemaOfType(provider *tfjson.ProviderSchema, mode, typeName string) *tfjson.Schema {
	switch mode {
	case "data":
		return provider.DataSourceSchemas[typeName]
	case "ephemeral":
		return provider.EphemeralResourceSchemas[typeName]
	}
	return provider.ResourceSchemas[typeName]
}

// unsupportedArguments returns obstacles whose texts are dotted paths.
func unsupportedArguments(body *hclsyntax.Body, schema *tfjson.SchemaBlock, prefix string) []obstacle {
	var found []obstacle
	for name, attribute := range body.Attributes {
		if schema.Attributes[name] == nil && schema.NestedBlocks[name] == nil {
			found = append(found, obstacle{placeOf(attribute.NameRange), prefix + name})
		}
	}
	for _, block := range body.Blocks {
		name, contents := block.Type, hclsyntax.Blocks{block}
		if name == "dynamic" && len(block.Labels) == 1 {
			name, contents = block.Labels[0], block.Body.Blocks
		}
		nested := schema.NestedBlocks[name]
		if nested == nil {
			if schema.Attributes[name] == nil {
				found = append(found, obstacle{placeOf(block.TypeRange), prefix + name})
			}
			continue
		}
		for _, content := range contents {
			found = append(found, unsupportedArguments(content.Body, nested.Block, prefix+name+".")...)
		}
	}
	slices.SortFunc(found, func(a, b obstacle) int { return strings.Compare(a.text, b.text) })
	return found
}

// validateWithOriginals has the CLI check the root against the originals, which finds functions, references and values that they lack.
// Development overrides make it run them with no change to the root.
func (b *goingBack) validateWithOriginals(ctx context.Context, originals map[address]original) ([]obstacle, error) {
	var overrides strings.Builder
	for provider, o := range originals {
		fmt.Fprintf(&overrides, "    %q = %q\n", provider, filepath.ToSlash(o.folder))
	}
	file := filepath.Join(b.scratch, "validate.tfrc")
	if err := os.WriteFile(file, []byte("provider_installation {\n  dev_overrides {\n"+overrides.String()+"  }\n}\n"), 0o644); err != nil {
		return nil, err
	}
	obstacles, err := b.validate(ctx, "TF_CLI_CONFIG_FILE="+file)
	if err != nil || len(obstacles) == 0 {
		return nil, err
	}
	// Some roots plan although they do not validate. What fails with our providers too is no reason to stay.
	anyway, err := b.validate(ctx)
	return slices.DeleteFunc(obstacles, func(o obstacle) bool { return slices.Contains(anyway, o) }), err
}

func (b *goingBack) validate(ctx context.Context, variables ...string) ([]obstacle, error) {
	output, runErr := b.cli.run(ctx, call{folder: b.folder, args: append([]string{"validate", "-json"}, b.earlyVariableOptions()...), variables: variables})
	var result tfjson.ValidateOutput
	if err := json.Unmarshal(jsonIn(output), &result); err != nil {
		return nil, errors.Join(runErr, fmt.Errorf("reading the output of `%s validate`: %w", b.cli.program, err))
	}
	var obstacles []obstacle
	for _, diagnostic := range result.Diagnostics {
		if diagnostic.Severity == tfjson.DiagnosticSeverityError {
			obstacles = append(obstacles, obstacleOf(diagnostic))
		}
	}
	return obstacles, nil
}

// obstacleOf leaves out the quoted line of the configuration, which may have a secret.
func obstacleOf(diagnostic tfjson.Diagnostic) obstacle {
	found := obstacle{place: "the configuration", text: strings.Join(strings.Fields(diagnostic.Summary+". "+diagnostic.Detail), " ")}
	if diagnostic.Range != nil {
		found.place = fmt.Sprintf("%s:%d", diagnostic.Range.Filename, diagnostic.Range.Start.Line)
	}
	if diagnostic.Snippet != nil && diagnostic.Snippet.Context != nil {
		found.text = "in " + *diagnostic.Snippet.Context + ": " + found.text
	}
	return found
}

// withOtherPlaces adds the obstacles at places that have none yet.
func withOtherPlaces(known, more []obstacle) []obstacle {
	return append(known, slices.DeleteFunc(more, func(o obstacle) bool {
		return slices.ContainsFunc(known, func(k obstacle) bool { return k.place == o.place })
	})...)
}
