package wait

import (
	"slices"
	"strings"
	"time"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

// The condition types and phases with which operators report on custom resources. Phases are compared without letter
// case, spaces, hyphens and underscores.
var (
	// summaryConditions each state the readiness of the whole object. The first of them that an object has decides.
	summaryConditions = []string{"Ready", "Available"}
	// stepConditions are false while an object does not work.
	stepConditions = []string{"Succeeded", "Synced", "Reconciled", "Healthy", "Established", "Accepted", "Programmed"}
	// phaseFields hold one word for the whole object.
	phaseFields = []string{"status.phase", "status.state", "status.status", "status.health", "status.health.status"}

	// failures and troubles are phases, or types of conditions that are True. An operator may recover from a trouble by
	// itself.
	failures = []string{"failed", "failure", "partiallyfailed", "failedvalidation"}
	troubles = []string{"error", "errored", "degraded", "unhealthy", "invalid"}
	// busyPhases mean that the operator is still working on the object.
	busyPhases = []string{
		"new", "pending", "creating", "initializing", "provisioning", "starting", "installing", "deploying",
		"inprogress", "progressing", "reconciling", "updating", "upgrading",
	}
)

var withoutSeparators = strings.NewReplacer(" ", "", "-", "", "_", "")

func isAmong(words []string, text string) bool {
	return slices.Contains(words, withoutSeparators.Replace(strings.ToLower(text)))
}

// checkCustomResource decides whether a custom resource is ready, by the conventions that operators follow. We do not
// use kstatus here: it passes an object that no controller has seen, ignores a condition's observedGeneration, and
// fails on a status of an unusual shape.
func checkCustomResource(s snapshot) progress {
	if reconciling := s.currentCondition(string(kstatus.ConditionReconciling), "True"); reconciling != nil {
		return notYet("%s", reconciling.formatCondition())
	}
	if summary := s.summaryCondition(); summary != "" {
		return s.checkCondition(summary, "True")
	}
	if faults := s.reportedFaults(); len(faults) > 0 {
		return notYet("%s", faults[0].text)
	}
	for _, condition := range s.objectsAt("status.conditions") {
		isStepLeft := condition.textAt("status") == "False" && slices.Contains(stepConditions, condition.textAt("type"))
		if isStepLeft || condition.textAt("status") == "Unknown" || s.isFromOlderGeneration(condition) {
			return notYet("%s", s.checkCondition(condition.textAt("type"), "True").seen)
		}
	}
	for _, field := range phaseFields {
		if isAmong(busyPhases, s.textAt(field)) {
			return notYet("%s is %s", field, s.textAt(field))
		}
	}
	if len(s.objectAt("status")) > 0 {
		return reached
	}
	// An object without a status is ready if its schema has no status field, because it will never get a status.
	_, expected := s.schema().Field("status")
	return progress{!expected, "no controller has reported a status"}
}

// summaryCondition returns the type of the condition that sums the object up, or "".
func (s snapshot) summaryCondition() string {
	at := slices.IndexFunc(summaryConditions, func(summary string) bool { return s.findCondition(summary) != nil })
	if at < 0 {
		return ""
	}
	return summaryConditions[at]
}

// reportedFaults returns the failures that an operator reports in the status of a custom resource that is not ready.
func (s snapshot) reportedFaults() []fault {
	isCustom := s.kindTraits().ready == nil && !kinds.Of(s.node).BuiltIn()
	if !isCustom || s.hasStaleStatus() || s.currentCondition(s.summaryCondition(), "True") != nil {
		return nil
	}
	var faults []fault
	add := func(word, text string, dating node) {
		if isAmong(failures, word) || isAmong(troubles, word) {
			faults = append(faults, fault{key: "reported " + word, text: text, states: []string{word}, grace: s.graceForReport(word, dating)})
		}
	}
	for _, condition := range s.objectsAt("status.conditions") {
		if word := condition.textAt("type"); s.currentCondition(word, "True") != nil {
			add(word, condition.formatCondition(), s.observedGenerationHolder(condition))
		}
	}
	for _, field := range phaseFields {
		add(s.textAt(field), joinWithColons(field+" is "+s.textAt(field), s.textAt("status.reason"), s.textAt("status.message")), s.objectAt("status"))
	}
	return faults
}

// graceForReport returns how long a reported failure may last. The wait ends at once only if the failure is known to be
// about the current generation.
func (s snapshot) graceForReport(word string, dating node) time.Duration {
	isCurrent := s.getGeneration() <= 1 || dating.numberAt("observedGeneration") != 0
	// An operator that reports Ready or Available gets the long grace. Such an operator sets the Stalled condition when
	// it gives up.
	if isAmong(failures, word) && isCurrent && s.summaryCondition() == "" {
		return atOnce
	}
	return slowGrace
}
