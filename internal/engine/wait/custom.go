package wait

import (
	"slices"
	"strings"
	"time"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

// The words in which operators report on their objects. Letter case, spaces and hyphens do not count.
var (
	// summaryConditions say all there is to say. The first that an object has counts.
	summaryConditions = []string{"Ready", "Available"}
	// stepConditions are false while an object does not work.
	stepConditions = []string{"Succeeded", "Synced", "Reconciled", "Healthy", "Established", "Accepted", "Programmed"}
	// phaseFields hold one word for the whole object.
	phaseFields = []string{"status.phase", "status.state", "status.status", "status.health", "status.health.status"}

	// failures and troubles are phases, and conditions that are true. An operator may get over a trouble by itself.
	failures = []string{"failed", "failure", "partiallyfailed", "failedvalidation"}
	troubles = []string{"error", "errored", "degraded", "unhealthy", "invalid"}
	// busyPhases come before the outcome.
	busyPhases = []string{
		"new", "pending", "creating", "initializing", "provisioning", "starting", "installing", "deploying",
		"inprogress", "progressing", "reconciling", "updating", "upgrading",
	}
)

var withoutSeparators = strings.NewReplacer(" ", "", "-", "", "_", "")

func isAmong(words []string, text string) bool {
	return slices.Contains(words, withoutSeparators.Replace(strings.ToLower(text)))
}

// byConvention judges a custom object. kstatus would pass one that no controller has
// touched, ignores a condition's own generation, and fails on a status of an odd shape.
func byConvention(s snapshot) progress {
	if reconciling := s.condition(string(kstatus.ConditionReconciling), "True"); reconciling != nil {
		return notYet("%s", reconciling.asCondition())
	}
	if summary := s.summaryCondition(); summary != "" {
		return s.checkCondition(summary, "True")
	}
	if faults := s.reportedFaults(); len(faults) > 0 {
		return notYet("%s", faults[0].text)
	}
	for _, condition := range s.children("status.conditions") {
		isStepLeft := condition.text("status") == "False" && slices.Contains(stepConditions, condition.text("type"))
		if isStepLeft || condition.text("status") == "Unknown" || s.trails(condition) {
			return notYet("%s", s.checkCondition(condition.text("type"), "True").seen)
		}
	}
	for _, field := range phaseFields {
		if isAmong(busyPhases, s.text(field)) {
			return notYet("%s is %s", field, s.text(field))
		}
	}
	if len(s.child("status")) > 0 {
		return reached
	}
	// A kind whose schema has no room for a status will never get one.
	_, expected := s.schema().Field("status")
	return progress{!expected, "no controller has reported a status"}
}

// summaryCondition returns the type of the condition that sums the object up, or "".
func (s snapshot) summaryCondition() string {
	at := slices.IndexFunc(summaryConditions, func(summary string) bool { return s.reported(summary) != nil })
	if at < 0 {
		return ""
	}
	return summaryConditions[at]
}

// reportedFaults finds what an operator says has gone wrong with a custom object that is not ready.
func (s snapshot) reportedFaults() []fault {
	isCustom := s.traits().ready == nil && !kinds.Of(s.node).BuiltIn()
	if !isCustom || s.stale() || s.condition(s.summaryCondition(), "True") != nil {
		return nil
	}
	var faults []fault
	add := func(word, text string, dating node) {
		if isAmong(failures, word) || isAmong(troubles, word) {
			faults = append(faults, fault{key: "reported " + word, text: text, states: []string{word}, grace: s.graceForReport(word, dating)})
		}
	}
	for _, condition := range s.children("status.conditions") {
		if word := condition.text("type"); s.condition(word, "True") != nil {
			add(word, condition.asCondition(), s.dating(condition))
		}
	}
	for _, field := range phaseFields {
		add(s.text(field), phrase(field+" is "+s.text(field), s.text("status.reason"), s.text("status.message")), s.child("status"))
	}
	return faults
}

// graceForReport ends the wait at once only for a failure that is known to be about the present spec.
func (s snapshot) graceForReport(word string, dating node) time.Duration {
	isCurrent := s.generation() <= 1 || dating.number("observedGeneration") != 0
	// An operator that has a summary condition says by Stalled when it has given up.
	if isAmong(failures, word) && isCurrent && s.summaryCondition() == "" {
		return atOnce
	}
	return slowGrace
}
