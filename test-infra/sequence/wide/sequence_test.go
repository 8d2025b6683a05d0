package wide

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

const (
	// defaultSteps is how many steps follow the first apply.
	defaultSteps = 4
	// maxRetries bounds how often the user answers an error within one step.
	maxRetries = 3
)

// A sequence is one seed's user, configuration and part of the cluster.
type sequence struct {
	t             *testing.T
	seed          uint64
	random        *rand.Rand
	world         *world
	terraform     terraform
	tally         *tally
	secondCluster *sharedCluster
	// history has a line for all that has happened, for the report of a failure.
	history []string
	// names counts the names that have been given out.
	names int

	config configuration
	// lastApplied is the configuration of the last successful apply.
	lastApplied configuration
	// failedSteps counts the steps since then whose apply failed.
	failedSteps int
	// edition is the last input of the terraform_data resources that make values unknown.
	edition int
	step    step
	// followUp is the edit that the next step begins with, if this step's edit takes two applies.
	followUp func(*sequence) string

	// state and live are the state and the cluster, as they were last read.
	state map[string]storedResource
	live  map[key]liveObject
	// made and drifted are carried from one record to the next.
	made    map[string]bool
	drifted []key

	// interruption is waiting for the next plan that is not refused, if it is not nil.
	interruption *interruption
	// recovery, unrecorded and adoptedUID are what accidents have left, as in a record.
	recovery   *recovery
	unrecorded map[string]unrecordedObject
	adoptedUID string
}

// A step is how the CLI is run, apart from the configuration.
type step struct {
	planFlags []string
	// tainted are the resources that the user taints before the plan.
	tainted           []string
	unknownYAML       []string
	unknownConnection bool
	skipsRefresh      bool
	readOnly          bool
	destroysAll       bool
	// interruption is nil for an apply that ends and stores its state.
	interruption *interruption
}

func (s step) refreshes() bool { return !s.skipsRefresh && !s.unknownConnection }

func (s step) hasUnknowns() bool { return s.unknownConnection || len(s.unknownYAML) > 0 }

func (s step) hasHandicap() bool { return s.hasUnknowns() || s.skipsRefresh || s.readOnly }

func newSequence(t *testing.T, cluster *testcluster.Cluster, second *sharedCluster, seed uint64, program string, counts *tally) *sequence {
	s := &sequence{
		t:             t,
		seed:          seed,
		random:        rand.New(rand.NewPCG(seed, 0)),
		world:         newWorld(t, cluster, fmt.Sprint("seed", seed)),
		terraform:     newTerraform(t, program),
		tally:         counts,
		config:        configuration{objects: map[key]object{}},
		made:          map[string]bool{},
		secondCluster: second,
		unrecorded:    map[string]unrecordedObject{},
	}
	s.lastApplied = s.config.clone()
	t.Cleanup(s.report)
	return s
}

func (s *sequence) note(format string, args ...any) {
	s.history = append(s.history, "  "+fmt.Sprintf(format, args...))
}

func (s *sequence) report() {
	s.t.Logf("the steps of seed %d, under %s:\n%s", s.seed, s.terraform.CLI, strings.Join(s.history, "\n"))
	if s.t.Failed() {
		s.t.Logf("the last plan and apply:\n%s", strings.Join(s.terraform.transcript.entries, "\n"))
		s.t.Logf("replay: make test PACKAGES=./test-infra/sequence/wide TESTFLAGS='-seed %d -cli %s -steps %d'", s.seed, s.terraform.CLI, *numSteps)
	}
}

func (s *sequence) exists(o object) bool {
	_, found := s.live[o.key()]
	return found
}

// play takes the steps. The seed deals one interruption and one encounter, and each happens at its first chance from a random step on.
func (s *sequence) play() {
	dealtInterruption := &interruptions[s.seed%uint64(len(interruptions))]
	interruptAt := 1 + s.random.IntN(*numSteps)
	if !dealtInterruption.reverts && s.chance(35) {
		interruptAt = 0
	}
	dealtEncounter := encounters[s.seed%uint64(len(encounters))]
	encounterAfter := s.random.IntN(*numSteps)
	hasMet := false
	for number := range *numSteps + 1 {
		if number == interruptAt {
			s.interruption = dealtInterruption
		}
		s.takeNumberedStep(number)
		if s.recovery != nil {
			s.note("give up, since no apply has succeeded after the interruption")
			s.tally.add("sequences that end unrecovered", 1)
			return
		}
		if !hasMet && number >= encounterAfter && s.isSettled() {
			hasMet = s.meet(dealtEncounter)
		}
	}
	if s.chance(40) {
		s.takeStep("destroy", func() {
			s.step.destroysAll = true
			s.step.planFlags = []string{"-destroy"}
		})
	}
}

// takeNumberedStep installs if the number is 0.
func (s *sequence) takeNumberedStep(number int) {
	if number > 0 {
		s.takeStep(fmt.Sprint("step ", number), func() { s.chooseChanges(number - 1) })
		return
	}
	s.takeStep("install", s.chooseInstall)
	if len(s.lastApplied.resources) > 0 {
		require.NotEmpty(s.t, s.made, "the audit log shows no write of the provider's, so it would show no delete either")
	}
}

// takeStep lets choose change the cluster and the configuration, and then plans and applies.
// If the plan stays refused, the user undoes the step's edits.
func (s *sequence) takeStep(title string, choose func()) {
	s.history = append(s.history, title)
	s.step = step{}
	s.tidyConfiguration()
	unchanged := s.config.clone()
	choose()
	if s.interruption != nil {
		s.prepareInterruption()
	} else {
		s.chooseHandicaps()
	}
	s.live = s.world.observe()
	s.runOnEach("taint", s.step.tainted)

	ended := s.applyAndAnswerErrors()
	if ended.outcome.isInterrupted() {
		ended = s.applyAfterInterruption(ended.outcome, unchanged)
	}
	s.endStep(ended, unchanged)
}

func (s *sequence) chooseHandicaps() {
	if s.chance(55) {
		s.makeRandomMove(handicaps)
	}
	if s.chance(15) {
		s.makeRandomMove(handicaps)
	}
}

func (s *sequence) applyAndAnswerErrors() attempt {
	ended := s.planAndApply(advice{})
	for range maxRetries {
		advised, changed := s.answerErrors(ended.errors)
		if !changed {
			break
		}
		ended = s.planAndApply(advice{resources: advised, cameFrom: ended.outcome})
	}
	return ended
}

func (s *sequence) endStep(ended attempt, unchanged configuration) {
	switch ended.outcome {
	case applySuccess:
		s.lastApplied = s.config.clone()
		s.failedSteps = 0
	case applyFailed:
		s.failedSteps++
	case planRefused:
		s.undoEdits(unchanged)
	}
}

func (s *sequence) undoEdits(unchanged configuration) {
	s.note("undo the step's edits")
	s.config = unchanged.clone()
	s.followUp = nil
	s.runOnEach("untaint", filter(s.step.tainted, func(address string) bool { return s.state[address].tainted }))
	s.state = s.terraform.readState()
	s.step = step{}
}

func (s *sequence) runOnEach(command string, addresses []string) {
	for _, address := range addresses {
		result := s.terraform.Run(command, address)
		require.Zero(s.t, result.ExitCode, result.Output)
	}
}

// tidyConfiguration takes out what was meant for the last step alone: the denied label, and import blocks that are done with.
func (s *sequence) tidyConfiguration() {
	for name, o := range s.config.objects {
		o.denied = false
		s.config.objects[name] = o
	}
	for _, block := range s.config.resources {
		_, isStored := s.state[block.address()]
		if block.hasImport && (isStored || !s.exists(s.config.objects[block.objects[0]])) {
			block.hasImport = false
		}
	}
}

// answerErrors usually does what a refusal says, and reports whether that changed the configuration.
func (s *sequence) answerErrors(errors []string) (advised []string, changed bool) {
	if len(errors) == 0 || s.recovery == nil && s.chance(25) {
		return nil, false
	}
	if s.recovery != nil && s.takeOverExisting(errors) {
		return nil, true
	}
	isProtection := func(text string) bool {
		return strings.Contains(text, "protected_kinds") && !adviceLine.MatchString(text)
	}
	if len(s.config.protectedKinds) > 0 && slices.ContainsFunc(errors, isProtection) {
		s.note("take every kind off protected_kinds")
		s.config.protectedKinds = nil
		return nil, true
	}
	if s.step.destroysAll {
		return nil, false
	}
	advised = s.followAdvice(errors)
	return advised, len(advised) > 0
}

func (s *sequence) chooseInstall() {
	s.makeMove("add a bundle", addBundle)
	for range 2 + s.random.IntN(3) {
		s.makeMove("add a resource", addSingleResource)
	}
	if s.chance(25) {
		s.makeMove("protect kinds", protectKinds)
	}
}

// chooseChanges makes a few mishaps and edits. One edit is dealt by the seed and the step's number,
// so that a few consecutive seeds try every edit.
func (s *sequence) chooseChanges(number int) {
	if s.failedSteps > 1 || s.failedSteps == 1 && s.chance(25) {
		s.note("go back to the configuration of the last successful apply")
		s.config = s.lastApplied.clone()
		s.followUp = nil
		s.tidyConfiguration()
	}
	for range 1 + s.random.IntN(2) {
		if s.chance(70) {
			s.makeRandomMove(mishaps)
			s.live = s.world.observe()
		}
	}
	if followUp := s.followUp; followUp != nil {
		s.followUp = nil
		s.makeMove("finish the last step's edit", followUp)
	}
	dealt := edits[(s.seed*uint64(*numSteps)+uint64(number))%uint64(len(edits))]
	if !s.makeMove(dealt.name, dealt.make) {
		s.makeRandomMove(edits)
	}
	for range s.random.IntN(3) {
		s.makeRandomMove(edits)
	}
}

// makeRandomMove draws by weight until a move is possible, but gives up after a few draws.
func (s *sequence) makeRandomMove(moves []move) {
	var deck []move
	for _, candidate := range moves {
		deck = append(deck, slices.Repeat([]move{candidate}, candidate.weight)...)
	}
	for range 3 {
		drawn := pick(s, deck...)
		if s.makeMove(drawn.name, drawn.make) {
			return
		}
	}
}

// makeMove takes back an edit that leaves an object without its Namespace or its CRD.
func (s *sequence) makeMove(name string, change func(*sequence) string) (made bool) {
	unchanged := s.config.clone()
	followUp := s.followUp
	sentence := change(s)
	if sentence == "" || !s.config.isSound(newKey(kindNamespace, "", "", s.world.home)) {
		s.config = unchanged
		s.followUp = followUp
		return false
	}
	s.note("%s", sentence)
	s.tally.add(name, 1)
	return true
}
