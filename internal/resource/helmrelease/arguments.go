package helmrelease

import (
	"errors"
	"path"
	"reflect"
	"regexp"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

// Arguments are those of helm_release, with their defaults filled in. What is unknown is zero.
type Arguments struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	chart.Source
	chart.Inputs
	WriteOnlyRevision int         `json:"set_wo_revision"`
	ReuseValues       bool        `json:"reuse_values"`
	ResetValues       bool        `json:"reset_values"`
	PostRender        *PostRender `json:"postrender"`
	SubchartNotes     bool        `json:"render_subchart_notes"`
	Description       string      `json:"description"`
	Lint              bool        `json:"lint"`

	CreateNamespace bool `json:"create_namespace"`
	SkipCRDs        bool `json:"skip_crds"`
	UpgradeCRDs     bool `json:"upgrade_crds"`
	NoHooks         bool `json:"disable_webhooks"`
	NoValidation    bool `json:"disable_openapi_validation"`
	ForceUpdate     bool `json:"force_update"`
	RecreatePods    bool `json:"recreate_pods"`

	Wait           bool `json:"wait"`
	WaitForJobs    bool `json:"wait_for_jobs"`
	TimeoutSeconds int  `json:"timeout"`
	Atomic         bool `json:"atomic"`
	CleanupOnFail  bool `json:"cleanup_on_fail"`
	MaxHistory     int  `json:"max_history"`

	Replace        bool `json:"replace"`
	UpgradeInstall bool `json:"upgrade_install"`
	TakeOwnership  bool `json:"take_ownership"`

	RestartOnConfigChange bool `json:"restart_on_config_change"`

	AllowDataLoss   []string `json:"allow_data_loss"`
	SensitiveValues []string `json:"sensitive_values"`

	// NameIsUnknown says that the name or the namespace is known only after apply.
	NameIsUnknown bool `json:"-"`
	// InputsAreUnknown says so of an argument that a rendering depends on, and OptionsAreUnknown of any other.
	InputsAreUnknown  bool `json:"-"`
	OptionsAreUnknown bool `json:"-"`
}

// PostRender is a program that filters the rendered objects.
type PostRender struct {
	Path string   `json:"binary_path"`
	Args []string `json:"args"`
}

// Inputs are the arguments whose change makes a new revision.
var Inputs = []string{
	"chart", "repository", "version", "devel", "values", "set", "set_list", "set_sensitive", "set_wo_revision",
	"reuse_values", "reset_values", "postrender", "render_subchart_notes", "description", "upgrade_crds",
}

func (a Arguments) release() object.Release {
	return object.Release{Namespace: a.Namespace, Name: a.Name}
}

func (a Arguments) isFiltered() bool { return a.PostRender != nil && a.PostRender.Path != "" }

// chartName returns the last part of the chart's reference, which stays when a chart moves to another repository.
func (a Arguments) chartName() string { return path.Base(a.Chart) }

var releaseName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)

// longestName leaves charts ten characters to add, within the 63 of a label.
const longestName = 53

// Validate checks the arguments that are known.
func (a Arguments) Validate() error {
	var faults []error
	if !a.NameIsUnknown && (len(a.Name) > longestName || !releaseName.MatchString(a.Name)) {
		faults = append(faults, problem.New("Invalid release name", `name is %q. Use up to %d lower-case letters, digits, "-" and ".", `+
			"with a letter or a digit at each end.", a.Name, longestName).At("name"))
	}
	for _, setting := range slices.Concat(a.Set, a.Sensitive, a.WriteOnly) {
		if !slices.Contains(chart.SettingTypes, setting.Type) {
			faults = append(faults, problem.New("Invalid type", `The entry named %q has the type %q. Use "auto", "string" or "literal".`, setting.Name, setting.Type))
		}
	}
	if a.WriteOnlyRevision < 0 {
		faults = append(faults, problem.New("Invalid revision", "set_wo_revision is %d. It must be at least 1.", a.WriteOnlyRevision).At("set_wo_revision"))
	}
	if a.UpgradeCRDs && a.SkipCRDs {
		faults = append(faults, problem.New("Conflicting arguments", "skip_crds leaves the chart's crds/ folder out, and upgrade_crds applies it. Set one of them.").At("upgrade_crds"))
	}
	return errors.Join(faults...)
}

// comparable is the inputs that are compared as they are, with all the ways to write nothing made equal.
type comparableInputs struct {
	chart, repository                          string
	texts, filter                              []string
	set, sensitive                             []chart.Setting
	lists                                      []chart.ListSetting
	isDevel, reuses, resets, hasSubchartsNotes bool
}

func (a Arguments) comparable() comparableInputs {
	inputs := comparableInputs{
		chart: a.Chart, repository: a.Repository, isDevel: a.Devel, reuses: a.ReuseValues, resets: a.ResetValues, hasSubchartsNotes: a.SubchartNotes,
		set: withPlainTypes(a.Set), sensitive: withPlainTypes(a.Sensitive),
	}
	for _, text := range a.Texts {
		if text != "" {
			inputs.texts = append(inputs.texts, text)
		}
	}
	for _, list := range a.Lists {
		inputs.lists = append(inputs.lists, chart.ListSetting{Name: list.Name, Value: append([]string(nil), list.Value...)})
	}
	if a.isFiltered() {
		inputs.filter = append([]string{a.PostRender.Path}, a.PostRender.Args...)
	}
	return inputs
}

func withPlainTypes(settings []chart.Setting) []chart.Setting {
	var plain []chart.Setting
	for _, setting := range settings {
		if setting.Type == "auto" {
			setting.Type = ""
		}
		plain = append(plain, setting)
	}
	return plain
}

// changesInputsOf reports whether the arguments ask for another rendering than the stored ones, the chart's version and bytes aside.
func (a Arguments) changesInputsOf(stored State) bool {
	dropsWriteOnly := a.WriteOnlyRevision == 0 && stored.WriteOnlyRevision > 0 && stored.Private.HasWriteOnly
	return a.InputsAreUnknown || dropsWriteOnly || a.WriteOnlyRevision > stored.WriteOnlyRevision ||
		(a.Description != "" && a.Description != stored.Description) || (a.UpgradeCRDs && !stored.UpgradeCRDs) ||
		!reflect.DeepEqual(a.comparable(), stored.comparable())
}
