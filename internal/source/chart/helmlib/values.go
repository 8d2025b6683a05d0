package helmlib

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"sigs.k8s.io/yaml"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
)

// MergeValues implements [chart.Library]. No error quotes a value, since the CLI does not say which ones are sensitive.
func (*Library) MergeValues(inputs chart.Inputs) (chart.Values, error) {
	values := chart.Values{Stored: map[string]any{}, Sensitive: map[string]any{}, WriteOnly: map[string]any{}}
	for i, text := range inputs.Texts {
		tree, err := readValues(text)
		if err != nil {
			return values, problem.New("Invalid values", "values[%d] %v.", i, err)
		}
		values.Stored = loader.MergeMaps(values.Stored, tree)
	}

	lists := make([]chart.Setting, len(inputs.Lists))
	for i, list := range inputs.Lists {
		lists[i] = chart.Setting{Name: list.Name, Value: "{" + strings.Join(list.Value, ",") + "}"}
	}
	return values, errors.Join(
		setAll("set", inputs.Set, values.Stored),
		setAll("set_list", lists, values.Stored),
		setAll("set_sensitive", inputs.Sensitive, values.Stored, values.Sensitive),
		setAll("set_wo", inputs.WriteOnly, values.WriteOnly),
	)
}

var lineNumber = regexp.MustCompile(`line \d+`)

// readValues returns an error that continues a sentence about the text. As in Helm 3, only the first document counts.
func readValues(text string) (map[string]any, error) {
	if err := yamldoc.CheckAliases(text); err != nil {
		return nil, fmt.Errorf("is refused: %w", err)
	}
	var document any
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		if line := lineNumber.FindString(err.Error()); line != "" {
			return nil, fmt.Errorf("is not valid YAML, at or before %s", line)
		}
		return nil, errors.New("is not valid YAML")
	}
	tree, isMap := document.(map[string]any)
	if !isMap && document != nil {
		return nil, errors.New("is not a map of values. If it is a file's name, wrap it in file()")
	}
	return tree, nil
}

func setAll(argument string, settings []chart.Setting, trees ...map[string]any) error {
	for _, setting := range settings {
		for _, tree := range trees {
			if set(setting, tree) != nil {
				return problem.New("Invalid value", "In %s, the entry named %q cannot be read. As in Helm's --set, a comma in the value begins another entry, "+
					`and a dot in the name another key. Put a backslash, written "\\" in HCL, before one that is meant as text.`, argument, setting.Name)
			}
		}
	}
	return nil
}

func set(setting chart.Setting, tree map[string]any) error {
	switch line := setting.Name + "=" + setting.Value; setting.Type {
	case "string":
		return strvals.ParseIntoString(line, tree)
	case "literal":
		var value any
		err := errors.Join(yamldoc.CheckAliases(setting.Value), yaml.Unmarshal([]byte(setting.Value), &value))
		tree[setting.Name] = value
		return err
	default:
		return strvals.ParseInto(line, tree)
	}
}

// coalesce returns what templates see as .Values. Helm 4 drops the nulls of a chart's own values.yaml, and Helm 3 keeps them.
// So all nulls are kept first, and then only those go that remove a default.
func coalesce(c *helm.Chart, given map[string]any) (common.Values, error) {
	merged, err := util.MergeValues(c, given)
	if err != nil {
		return nil, err
	}
	removeNulledDefaults(c, given, merged)
	return merged, nil
}

// removeNulledDefaults takes out of a chart's merged values each default that is null in the overrides.
// For a subchart, its parent's values are overrides too.
func removeNulledDefaults(c *helm.Chart, overrides, merged map[string]any) {
	isSubchart := map[string]bool{}
	for _, subchart := range c.Dependencies() {
		name := subchart.Name()
		isSubchart[name] = true
		inherited := loader.MergeMaps(tableAt(c.Values, name), tableAt(overrides, name))
		inherited[common.GlobalKey] = loader.MergeMaps(tableAt(inherited, common.GlobalKey), tableAt(overrides, common.GlobalKey))
		removeNulledDefaults(subchart, inherited, tableAt(merged, name))
	}
	for key := range overrides {
		if !isSubchart[key] {
			removeNulledDefault(key, c.Values, overrides, merged)
		}
	}
}

func removeNulledDefault(key string, defaults, overrides, merged map[string]any) {
	if _, hasDefault := defaults[key]; hasDefault && overrides[key] == nil {
		delete(merged, key)
	}
	for inner := range tableAt(overrides, key) {
		removeNulledDefault(inner, tableAt(defaults, key), tableAt(overrides, key), tableAt(merged, key))
	}
}

// tableAt is nil for a key that has no map.
func tableAt(tree map[string]any, key string) map[string]any {
	table, _ := tree[key].(map[string]any)
	return table
}
