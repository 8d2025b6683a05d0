package wide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
)

// An encounter brings the state together with a cluster or a state that is not its own, between two steps.
type encounter struct {
	name string
	// play reports whether the encounter was possible.
	play func(*sequence) bool
}

var encounters = []encounter{
	{"accident: the kubeconfig points at another cluster", runOnWrongCluster},
	{"accident: the cluster is rebuilt", rebuildCluster},
	{"accident: a second state adopts an object", adoptFromSecondState},
}

// wrongClusterEdits add no resource, since a new resource may be created in whichever cluster the kubeconfig names.
var wrongClusterEdits = []move{
	{"change a mutable field", 3, changeMutableField},
	{"change an immutable field", 2, changeImmutableField},
	{"prune an object", 2, pruneObject},
	{"remove a resource", 2, removeResource},
	{"replace a resource", 2, replaceResource},
}

func (s *sequence) meet(dealt encounter) bool {
	s.history = append(s.history, dealt.name)
	s.step = step{}
	s.tidyConfiguration()
	happened := dealt.play(s)
	if happened {
		s.tally.add(dealt.name, 1)
	}
	return happened
}

// isSettled reports whether the state has exactly the configuration's objects, each once, and all of them exist.
// Only then can a failure or a write in an encounter have no other cause.
func (s *sequence) isSettled() bool {
	if s.failedSteps > 0 || len(s.state) == 0 || len(s.state) != len(s.config.resources) {
		return false
	}
	for _, block := range s.config.resources {
		stored, isStored := s.state[block.address()]
		declared := filter(block.objects, func(name key) bool { return block.typeName != typePatch && s.config.objects[name].hookEvents == "" })
		isSame := slices.Equal(slices.Sorted(slices.Values(declared)), slices.Sorted(slices.Values(stored.objects)))
		hasOddObject := slices.ContainsFunc(declared, func(name key) bool {
			return !s.exists(s.config.objects[name]) || len(s.config.listHolders(name)) > 1
		})
		if !isStored || stored.tainted || !isSame || hasOddObject {
			return false
		}
	}
	return true
}

func (c configuration) listPatchTargets() []object {
	var targets []object
	for _, block := range c.resources {
		if block.typeName == typePatch {
			targets = append(targets, c.objects[block.objects[0]])
		}
	}
	return targets
}

// runOnWrongCluster runs one command on a cluster that has objects of the same names. Then the user points the kubeconfig back and applies.
func runOnWrongCluster(s *sequence) bool {
	other := newWorld(s.t, s.secondCluster.get(s.t), s.world.home)
	s.createNamesakes(other)
	r := record{inOtherCluster: true, before: other.observe()}
	for _, target := range s.config.listPatchTargets() {
		r.patched = append(r.patched, target.key())
	}
	unchanged, stateBefore, followUp := s.config.clone(), s.state, s.followUp
	for range 1 + s.random.IntN(3) {
		s.makeRandomMove(wrongClusterEdits)
	}
	s.terraform.transcript.entries = nil
	args := s.chooseWrongClusterCommand()
	s.terraform.Write("kubeconfig", other.kubeconfigs[fullRole])
	result := s.terraform.Run(args...)
	s.note("run %s there => exit code %d", strings.Join(args, " "), result.ExitCode)
	for _, text := range result.Errors {
		s.note("   %.200s", text)
	}

	s.state = s.terraform.readState()
	r.after = other.observe()
	r.deleted, r.written = other.readProviderWrites()
	r.resources = s.recordResources(r.before, stateBefore, nil)
	s.judge(r)
	s.updateMade(nil, stateBefore)

	s.note("point the kubeconfig back")
	s.undoEdits(unchanged)
	s.followUp = followUp
	s.applyAfterEncounter(recovery{})
	return true
}

// createNamesakes makes somebody else's objects under the configuration's names, with other values.
func (s *sequence) createNamesakes(other *world) {
	manager := pick(s, "helm", "Terraform")
	if slices.ContainsFunc(s.config.resources, func(block *resource) bool { return block.adopt }) {
		// A resource with adopt = true takes over another cluster's object, unless Terraform has written that object.
		manager = "Terraform"
	}
	objects := filter(slices.Concat(s.config.listDeclared(), s.config.listPatchTargets()), func(o object) bool { return o.hookEvents == "" })
	containers := filter(objects, func(o object) bool { return o.key().isContainer() })
	contents := filter(objects, func(o object) bool { return !o.key().isContainer() })
	for _, o := range slices.Concat(containers, contents) {
		o.revision += 100
		other.cluster.Apply(s.t, manager, o.renderJSON(o.metadata()))
	}
	s.note("%s has made objects of the same names there", manager)
}

// chooseWrongClusterCommand writes the configuration. If the command applies a saved plan, it makes that plan on the right cluster.
func (s *sequence) chooseWrongClusterCommand() []string {
	s.terraform.writeFiles(s.config.renderFiles(unknowns{edition: s.edition}))
	refresh := pick(s, "-refresh=true", "-refresh=false")
	switch pick(s, "plan", "apply", "apply", "destroy", "destroy", "saved plan", "saved plan") {
	case "plan":
		return append([]string{"plan", refresh}, s.step.planFlags...)
	case "destroy":
		return []string{"destroy", "-auto-approve", refresh}
	case "saved plan":
		if s.makePlan().ExitCode == 0 {
			return []string{"apply", planFile}
		}
	}
	return append([]string{"apply", "-auto-approve", refresh}, s.step.planFlags...)
}

// applyAfterEncounter applies the configuration of the last successful apply once more.
func (s *sequence) applyAfterEncounter(due recovery) {
	s.recovery = &due
	unchanged := s.config.clone()
	s.endStep(s.applyAndAnswerErrors(), unchanged)
	s.recovery = nil
}

// rebuildCluster moves the rest of the sequence to a cluster that has none of its objects.
func rebuildCluster(s *sequence) bool {
	s.world = newWorld(s.t, s.secondCluster.get(s.t), s.world.home)
	for _, target := range s.config.listPatchTargets() {
		s.world.create(target, nil)
	}
	s.live = s.world.observe()
	s.drifted = nil
	// A protected kind would rightly stop an install whose hook deletes itself.
	s.config.protectedKinds = nil
	due := recovery{mustSucceed: true}
	for _, o := range s.config.listDeclared() {
		if strings.Contains(o.hookEvents, "-install") {
			due.dueHooks = append(due.dueHooks, o.key())
		}
	}
	s.applyAfterEncounter(due)
	return true
}

// adoptFromSecondState lets another workspace adopt an object. The first state then tries to change or delete that object.
func adoptFromSecondState(s *sequence) bool {
	o, holder := s.pickMovable()
	// A typed StatefulSet's immutable claim templates differ from those of the YAML here, so that no manifest could adopt it.
	if holder == nil || o.needsBundle() || holder.typeName == "kubernetes_stateful_set_v1" {
		return false
	}
	theirs := o
	theirs.extraLabels += s.random.IntN(2)
	taker := &resource{typeName: pick(s, typeManifest, typeBundle), name: "theirs", objects: []key{o.key()}, adopt: true}
	config := configuration{resources: []*resource{taker}, objects: map[key]object{o.key(): theirs}}
	second := newTerraform(s.t, s.terraform.CLI)
	second.writeFiles(config.renderFiles(unknowns{}))
	second.Write("kubeconfig", s.world.kubeconfigs[fullRole])
	result := second.Run("apply", "-auto-approve")
	require.Zero(s.t, result.ExitCode, "the second state cannot adopt %s:\n%s", o.key(), result.Output)
	s.note("its %s adopts %s from %s, and adds %d labels", taker.typeName, o.key(), holder.address(), theirs.extraLabels-o.extraLabels)

	s.live = s.world.observe()
	// The second state has the same identity, and its writes are not to count as the first state's.
	s.world.readProviderWrites()
	s.adoptedUID = s.live[o.key()].uid
	delete(s.made, s.adoptedUID)
	s.drifted = append(s.drifted, o.key())

	interruption := s.interruption
	s.interruption = nil
	s.takeStep("step beside the second state", func() {
		s.makeMove("edit a second state's object", func(s *sequence) string { return s.editAdopted(o) })
	})
	s.interruption = interruption
	s.makeMove("let go of a second state's object", func(s *sequence) string { return s.dropObject(o) })
	return true
}

func (s *sequence) editAdopted(o object) string {
	holder := s.config.listHolders(o.key())[0]
	switch pick(s, "revise", "revise", "recreate", "replace", "drop") {
	case "revise":
		o.revision++
	case "recreate":
		o.variant++
	case "replace":
		s.step.planFlags = append(s.step.planFlags, "-replace="+holder.address())
		return "pass -replace=" + holder.address()
	default:
		return s.dropObject(o)
	}
	s.config.objects[o.key()] = o
	return fmt.Sprintf("give %s revision %d and immutable value %d", o.key(), o.revision, o.variant)
}

func (s *sequence) dropObject(o object) string {
	holders := s.config.listHolders(o.key())
	if len(holders) == 0 {
		return ""
	}
	holders[0].removeObject(o.key())
	if !holders[0].isBundle() {
		s.config.removeResource(holders[0])
	}
	return fmt.Sprintf("take %s out of the configuration", o.key())
}
