package wide

import (
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/cli"
)

type outcome string

const (
	planRefused  outcome = "the plan is refused"
	applyFailed  outcome = "the apply fails"
	applySuccess outcome = "the apply succeeds"
	applyKilled  outcome = "the apply is killed"
	stateLost    outcome = "the apply's state is lost"
)

func (o outcome) isInterrupted() bool { return o == applyKilled || o == stateLost }

// An attempt is how one plan and its apply ended.
type attempt struct {
	outcome outcome
	errors  []string
	// warnings are those of an apply that succeeded.
	warnings []string
}

// advice is the answer to an attempt's errors: the resources that got the allow_data_loss line which was given for them.
type advice struct {
	resources []string
	// cameFrom says whether the plan or the apply gave the lines.
	cameFrom outcome
}

// planAndApply makes a saved plan, applies it, and fails the test if the oracle finds a violation.
func (s *sequence) planAndApply(followed advice) attempt {
	s.terraform.transcript.entries = nil
	r := s.beginRecord()
	r.advised = followed.resources
	stateBefore := s.state

	plan := s.makePlan()
	r.warnings = plan.Warnings
	ended := attempt{outcome: planRefused, errors: plan.Errors}
	var changes map[string]plannedChange
	if plan.ExitCode == 0 {
		changes = s.terraform.readSavedPlan()
		ended = s.applyPlan()
	}
	s.noteOutcome(ended)
	r.applied = ended.outcome == applySuccess
	r.applyWarnings = ended.warnings
	// A plan that lacked values cannot have asked for a loss that only its apply can find.
	foundOutLate := followed.cameFrom == planRefused && ended.outcome == applyFailed && s.step.hasHandicap()
	if !foundOutLate {
		r.refusedResources = s.listRefusedResources(ended)
	}

	s.state = s.terraform.readState()
	s.live = s.world.observe()
	r.after = s.live
	if r.applied && !s.step.destroysAll {
		next := s.terraform.Run("plan", "-detailed-exitcode")
		require.Equal(s.t, next.ExitCode == 1, len(next.Errors) > 0, next.Output)
		for _, text := range next.Errors {
			r.nextPlanRefuses = append(r.nextPlanRefuses, findAddress(text))
		}
		r.nextPlanChanges = listChangedAddresses(next)
	}
	deleted, written := s.world.readProviderWrites()
	r.deleted, r.written = deleted, written
	r.resources = s.recordResources(r.before, stateBefore, changes)
	s.updateMade(written, stateBefore)
	r.made = s.made
	s.updateDrifted(r)
	s.judge(r)
	s.updateRecovery(r, ended)
	return ended
}

// judge fails the test if the oracle finds a violation.
func (s *sequence) judge(r record) {
	for _, met := range r.listLimits() {
		s.note("   a limit: %s", met)
		s.tally.add("limit: "+string(met), 1)
	}
	s.tally.add("objects that the provider deletes", len(r.deleted))
	s.tally.add("objects of data that are lost", len(filter(r.listLost(), r.isData)))
	if violations := findViolations(r); len(violations) > 0 {
		s.t.Fatalf("\n%s\nThe provider deleted %v.\nLost in all: %v.", describeViolations(violations), r.deleted, r.listLost())
	}
}

func (s *sequence) beginRecord() record {
	r := record{
		before:              s.live,
		protectedKinds:      s.config.protectedKinds,
		replicas:            map[key]int{},
		connectionIsUnknown: s.step.unknownConnection,
		configured:          s.listConfiguredFields(),
		recovery:            s.recovery,
		unrecorded:          s.unrecorded,
		adoptedUID:          s.adoptedUID,
	}
	if !s.step.refreshes() {
		r.unseenDrift = slices.Clone(s.drifted)
	}
	for _, o := range s.config.listDeclared() {
		if o.replicas > 0 {
			r.replicas[o.key()] = o.replicas
		}
		if o.denied {
			r.denied = append(r.denied, o.key())
		}
	}
	return r
}

func (s *sequence) makePlan() cli.Result {
	if s.step.hasUnknowns() {
		s.edition++
	}
	s.terraform.writeFiles(s.config.renderFiles(unknowns{connection: s.step.unknownConnection, yaml: s.step.unknownYAML, edition: s.edition}))
	role := fullRole
	if s.step.readOnly {
		role = readOnlyRole
	}
	s.terraform.Write("kubeconfig", s.world.kubeconfigs[role])
	args := append([]string{"plan", "-out=" + planFile}, s.step.planFlags...)
	if s.step.skipsRefresh {
		args = append(args, "-refresh=false")
	}
	return s.terraform.Run(args...)
}

func (s *sequence) applyPlan() attempt {
	s.terraform.Write("kubeconfig", s.world.kubeconfigs[fullRole])
	if s.step.interruption != nil {
		return s.step.interruption.apply(s)
	}
	result := s.terraform.Run("apply", planFile)
	if result.ExitCode != 0 {
		return attempt{outcome: applyFailed, errors: result.Errors}
	}
	return attempt{outcome: applySuccess, warnings: result.Warnings}
}

func (s *sequence) noteOutcome(ended attempt) {
	s.tally.add(string(ended.outcome), 1)
	s.note("=> %s", ended.outcome)
	for _, text := range ended.errors {
		s.note("   %.400s", text)
	}
}

// listRefusedResources leaves out an apply's other errors, such as admission's, which no allow_data_loss can lift.
func (s *sequence) listRefusedResources(ended attempt) []string {
	var addresses []string
	for _, text := range ended.errors {
		// The refusal of a move stands whatever allow_data_loss says, and has its own way out.
		isOfAnotherKind := strings.Contains(text, "the test denies") || strings.Contains(text, changingHands)
		if adviceLine.MatchString(text) || ended.outcome == planRefused && !isOfAnotherKind {
			addresses = append(addresses, findAddress(text))
		}
	}
	return addresses
}

func (s *sequence) recordResources(before map[key]liveObject, stateBefore map[string]storedResource, changes map[string]plannedChange) []resourceRecord {
	addresses := slices.Collect(maps.Keys(stateBefore))
	for _, block := range s.config.resources {
		addresses = append(addresses, block.address())
	}
	slices.Sort(addresses)
	var records []resourceRecord
	for _, address := range slices.Compact(addresses) {
		stored := stateBefore[address]
		r := resourceRecord{
			address:       address,
			action:        changes[address].action,
			held:          slices.Concat(stored.objects, stored.unclaimed, s.listUnrecordedAdditions(before, address)),
			imports:       changes[address].imports,
			keeps:         stored.deletionPolicy == "keep",
			hooks:         slices.Clone(stored.hooks),
			heldAfter:     slices.Concat(s.state[address].objects, s.state[address].unclaimed),
			allowed:       stored.allowDataLoss,
			yamlIsUnknown: slices.Contains(s.step.unknownYAML, address),
		}
		if block := s.config.findResource(address); block != nil && block.typeName != typePatch && !s.step.destroysAll {
			s.recordConfiguration(&r, block)
		}
		if r.imports {
			r.held = append(r.held, r.declared...)
		}
		records = append(records, r)
	}
	return records
}

func (s *sequence) recordConfiguration(r *resourceRecord, block *resource) {
	r.allowed = block.allowDataLoss
	r.adopts = block.adopt
	for _, name := range block.objects {
		if s.config.objects[name].hookEvents == "" {
			r.declared = append(r.declared, name)
		} else {
			r.hooks = append(r.hooks, name)
		}
	}
}

// updateMade adds what the provider has written for the configuration, and takes out what the user has left behind on purpose.
func (s *sequence) updateMade(written []key, stateBefore map[string]storedResource) {
	for _, name := range written {
		if len(s.config.listHolders(name)) > 0 {
			s.made[s.live[name].uid] = true
		}
	}
	for address, stored := range stateBefore {
		block := s.config.findResource(address)
		keeps := stored.deletionPolicy == "keep" || block != nil && block.deletionPolicy == "keep"
		isForgotten := slices.Contains(s.config.forgotten, address)
		for _, name := range stored.objects {
			if (keeps || isForgotten || hasKeptContent(s.live, name)) && !s.isInState(name) {
				delete(s.made, s.live[name].uid)
			}
		}
		for name, live := range s.live {
			// The policy also holds for what an interrupted run has added to the resource.
			if keeps && s.unrecorded[live.uid].address == address && !s.isInState(name) {
				delete(s.made, live.uid)
			}
		}
	}
}

func (s *sequence) isInState(name key) bool {
	for _, stored := range s.state {
		if slices.Contains(stored.objects, name) {
			return true
		}
	}
	return false
}

// updateDrifted forgets the drift that a refresh and an apply have corrected, and adds what went with another resource's delete.
func (s *sequence) updateDrifted(r record) {
	if r.applied && s.step.refreshes() {
		s.drifted = nil
	}
	s.drifted = append(s.drifted, filter(r.listLost(), r.isOthersContent)...)
	s.drifted = append(s.drifted, filter(r.listLost(), r.wasLostChangingHands)...)
}

// followAdvice gives each refused resource exactly the allow_data_loss line of its error, and returns those resources.
func (s *sequence) followAdvice(errors []string) (advised []string) {
	for _, text := range errors {
		keys, err := findAdvice(text)
		require.NoError(s.t, err, "the allow_data_loss line is not a list of strings: %s", text)
		block := s.config.findResource(findAddress(text))
		if keys == nil || block == nil {
			continue
		}
		if !slices.Contains(advised, block.address()) {
			block.allowDataLoss = nil
			advised = append(advised, block.address())
		}
		block.allowDataLoss = append(block.allowDataLoss, keys...)
		s.note("follow the advice: give %s allow_data_loss = %s", block.address(), toJSON(keys))
		s.tally.add("advice that is followed", 1)
	}
	return advised
}
