package cli

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
)

// Apply runs apply, which must succeed.
func (w *Workspace) Apply(args ...string) Result {
	w.t.Helper()
	return w.succeed(append([]string{"apply", "-auto-approve"}, args...)...)
}

// ApplyFails runs apply, which must fail with an error.
func (w *Workspace) ApplyFails(args ...string) Result {
	w.t.Helper()
	return w.fail(append([]string{"apply", "-auto-approve"}, args...)...)
}

// Destroy runs destroy, which must succeed.
func (w *Workspace) Destroy(args ...string) Result {
	w.t.Helper()
	return w.succeed(append([]string{"destroy", "-auto-approve"}, args...)...)
}

// Plan runs plan, which must succeed.
func (w *Workspace) Plan(args ...string) Result {
	w.t.Helper()
	return w.succeed(append([]string{"plan"}, args...)...)
}

// PlanFails runs plan, which must fail with an error.
func (w *Workspace) PlanFails(args ...string) Result {
	w.t.Helper()
	return w.fail(append([]string{"plan"}, args...)...)
}

// RequireEmptyPlan runs plan, which must change no resource and no output.
func (w *Workspace) RequireEmptyPlan(args ...string) Result {
	w.t.Helper()
	result := w.Run(append([]string{"plan", "-detailed-exitcode"}, args...)...)
	require.Zero(w.t, result.ExitCode, "the plan failed or is not empty")
	return result
}

// PlannedActions plans, and returns each resource's actions by address: "no-op", "update", "delete,create" and so on.
func (w *Workspace) PlannedActions(args ...string) map[string]string {
	w.t.Helper()
	file := w.private("plan")
	w.Plan(append([]string{"-out", file}, args...)...)
	var plan struct {
		Changes []struct {
			Address string
			Change  struct{ Actions []string }
		} `json:"resource_changes"`
	}
	w.decode(&plan, "show", "-json", file)
	actions := map[string]string{}
	for _, resource := range plan.Changes {
		actions[resource.Address] = strings.Join(resource.Change.Actions, ",")
	}
	return actions
}

// Output returns an output as a JSON tree, with numbers as float64. It must exist, which a null one does not.
func (w *Workspace) Output(name string) any {
	w.t.Helper()
	var value any
	w.decode(&value, "output", "-json", name)
	return value
}

// StateList returns the addresses in the state: none if no state has been written.
func (w *Workspace) StateList() []string {
	w.t.Helper()
	result := w.Run("state", "list")
	if strings.Contains(result.Output, "No state file was found") {
		return nil
	}
	require.Zero(w.t, result.ExitCode, "state list failed")
	return slices.Collect(strings.FieldsFuncSeq(result.stdout, func(r rune) bool { return r == '\n' }))
}

func (w *Workspace) succeed(args ...string) Result {
	w.t.Helper()
	result := w.Run(args...)
	require.Zero(w.t, result.ExitCode, "%s failed: %q", args[0], result.Errors)
	return result
}

func (w *Workspace) fail(args ...string) Result {
	w.t.Helper()
	result := w.Run(args...)
	require.NotZero(w.t, result.ExitCode, "%s should have failed", args[0])
	require.NotEmpty(w.t, result.Errors, "%s failed without an error", args[0])
	return result
}

func (w *Workspace) decode(target any, args ...string) {
	w.t.Helper()
	require.NoError(w.t, json.Unmarshal([]byte(w.succeed(args...).stdout), target))
}
