package wide

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
)

// An interruption keeps an apply's writes from reaching the state.
type interruption struct {
	// apply applies the saved plan.
	apply func(*sequence) attempt
	// outcome is how apply means to end. An apply may be over before the write at which it was to be killed.
	outcome outcome
	// reverts says that the user undoes the step's edits before applying again.
	reverts bool
}

// The number of interruptions is odd and prime to that of the encounters, so that seeds deal every pair under each CLI.
var interruptions = []interruption{
	{applyAndKill, applyKilled, false},
	{applyAndKill, applyKilled, true},
	{applyAndLoseState, stateLost, false},
	{applyAndLoseState, stateLost, true},
	{applyAndKill, applyKilled, true},
}

func nameInterruption(ended outcome, reverts bool) string {
	if reverts {
		return "accident: " + string(ended) + ", and the user reverts"
	}
	return "accident: " + string(ended) + ", and the user applies again"
}

func listAccidentNames() []string {
	var names []string
	for _, known := range interruptions {
		names = append(names, nameInterruption(known.outcome, known.reverts))
	}
	for _, known := range encounters {
		names = append(names, known.name)
	}
	return names
}

// prepareInterruption adds to the step's edits, so that the apply has values and objects to leave behind.
// The plan gets no handicap, since it has to say exactly which hooks are due.
func (s *sequence) prepareInterruption() {
	s.step.interruption = s.interruption
	if s.step.destroysAll {
		return
	}
	s.makeMove("add a label", addLabel)
	if s.chance(60) {
		s.makeMove("add an object to a bundle", addObjectToBundle)
	}
	if s.chance(50) {
		s.makeMove("add a hook", addPostHook)
	}
}

func addLabel(s *sequence) string {
	return s.changeObject(func(o object) bool { return o.hookEvents == "" && s.exists(o) }, func(o *object) string {
		o.extraLabels++
		return "one more label"
	})
}

// addPostHook adds the sort of hook that a killed run is most likely not to reach.
func addPostHook(s *sequence) string {
	hook := s.newObject(kindJob)
	hook.hookEvents = "post-install,post-upgrade"
	return s.addToBundle(hook)
}

func applyAndLoseState(s *sequence) attempt {
	earlier := s.terraform.readStateFile()
	s.terraform.Run("apply", planFile)
	return s.restoreState(earlier, stateLost)
}

// restoreState ends an attempt with the earlier state. The CLI takes an empty file for no state.
func (s *sequence) restoreState(earlier []byte, ended outcome) attempt {
	s.terraform.Write(stateFile, string(earlier))
	return attempt{outcome: ended}
}

// applyAndKill kills the CLI and the provider at one of the apply's writes. To the cluster, a kill at a read is the same as one at the next write.
func applyAndKill(s *sequence) attempt {
	trap := &killTrap{writesLeft: s.random.IntN(s.estimateWrites()), letsWriteArrive: s.chance(70), kill: make(chan struct{})}
	// A remote backend stores the state only now and then, while a local file gets it after each resource.
	keepsProgress := s.chance(50)
	earlier := s.terraform.readStateFile()
	s.terraform.Write("kubeconfig", s.startProxy(trap))

	result := s.terraform.RunUntil(trap.kill, "apply", planFile)
	if result.ExitCode >= 0 {
		return s.restoreState(earlier, stateLost)
	}
	s.note("kill -9 at %s; that write arrives: %t; the state keeps the finished resources: %t", trap.request, trap.letsWriteArrive, keepsProgress)
	// The kill may have come while the CLI was writing the file.
	if keepsProgress && json.Valid(s.terraform.readStateFile()) {
		return attempt{outcome: applyKilled}
	}
	return s.restoreState(earlier, applyKilled)
}

// estimateWrites counts the objects that are new, changed or dropped since the last successful apply, and the upgrade hooks.
func (s *sequence) estimateWrites() int {
	old, wanted := s.lastApplied.listDeclared(), s.config.listDeclared()
	differing := map[key]bool{}
	for _, o := range slices.Concat(old, wanted) {
		if s.step.destroysAll || strings.Contains(o.hookEvents, "-upgrade") || slices.Contains(old, o) != slices.Contains(wanted, o) {
			differing[o.key()] = true
		}
	}
	return max(1, len(differing))
}

// startProxy returns a kubeconfig that leads through the trap to the cluster, as the provider's usual identity.
func (s *sequence) startProxy(trap *killTrap) string {
	direct, err := clientcmd.RESTConfigFromKubeConfig([]byte(s.world.kubeconfigs[fullRole]))
	require.NoError(s.t, err)
	proxy := faults.Start(s.t, direct)
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		proxy.Add(faults.Rule{Method: method, Except: `dryRun|reviews`, Fault: trap.serveWrite})
	}
	text, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"proxy": {Server: proxy.URL}},
		Contexts:       map[string]*clientcmdapi.Context{"proxy": {Cluster: "proxy", Namespace: s.world.home}},
		CurrentContext: "proxy",
	})
	require.NoError(s.t, err)
	return string(text)
}

// A killTrap forwards some writes, and asks for the kill at the next one, which gets no answer.
type killTrap struct {
	letsWriteArrive bool
	kill            chan struct{}

	// mu lets one write through at a time, so that none is still on its way after the kill.
	mu         sync.Mutex
	writesLeft int
	// request is the write at which the run was killed.
	request string
}

func (k *killTrap) serveWrite(w http.ResponseWriter, r *http.Request, forward http.Handler) {
	wasAnswered := k.forwardUnlessKilled(w, r, forward)
	if !wasAnswered {
		faults.Hang(w, r, forward)
	}
}

func (k *killTrap) forwardUnlessKilled(w http.ResponseWriter, r *http.Request, forward http.Handler) (wasAnswered bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch {
	case k.writesLeft > 0:
		k.writesLeft--
		forward.ServeHTTP(w, r)
		return true
	case k.request == "":
		k.request = r.Method + " " + r.URL.Path
		if k.letsWriteArrive {
			forward.ServeHTTP(httptest.NewRecorder(), r)
		}
		close(k.kill)
	}
	return false
}

// applyAfterInterruption is the user's next run, and the runs that its errors ask for.
// A user who cannot get the edits applied reverts them after all.
func (s *sequence) applyAfterInterruption(interrupted outcome, unchanged configuration) attempt {
	reverts := s.interruption.reverts && !s.step.destroysAll
	s.interruption, s.step.interruption = nil, nil
	s.tally.add(nameInterruption(interrupted, reverts), 1)
	if !reverts {
		s.note("apply again, with these hooks due: %v", s.recovery.dueHooks)
		s.tally.add("hooks that are due after an interruption", len(s.recovery.dueHooks))
		ended := s.applyAndAnswerErrors()
		if ended.outcome == applySuccess || s.step.destroysAll {
			return ended
		}
	}
	s.undoEdits(unchanged)
	s.recovery.dueHooks = nil
	s.note("apply again")
	return s.applyAndAnswerErrors()
}

// takeOverExisting adopts or imports the objects that the errors refuse as existing, and reports whether there were any.
func (s *sequence) takeOverExisting(errors []string) (changed bool) {
	for _, text := range errors {
		block := s.config.findResource(findAddress(text))
		if block == nil || block.adopt || block.hasImport || !strings.Contains(text, "already exist") {
			continue
		}
		block.adopt = block.takesYAML()
		block.hasImport = !block.takesYAML()
		changed = true
		s.dropInstallHooks(block)
		s.note("follow the advice: %s adopts or imports what exists", block.address())
		s.tally.add("stop: after an accident, an object exists and has to be adopted or imported", 1)
	}
	return changed
}

// dropInstallHooks is for a bundle that takes an object back from the second state. It adopts a live release, which is an upgrade.
func (s *sequence) dropInstallHooks(block *resource) {
	isOtherStates := func(name key) bool { return s.adoptedUID != "" && s.live[name].uid == s.adoptedUID }
	if s.recovery == nil || !slices.ContainsFunc(block.objects, isOtherStates) {
		return
	}
	s.recovery.dueHooks = filter(s.recovery.dueHooks, func(hook key) bool {
		return !block.lists(hook) || strings.Contains(s.config.objects[hook].hookEvents, "-upgrade")
	})
}

// updateRecovery carries over to the next record what this run has left to do.
func (s *sequence) updateRecovery(r record, ended attempt) {
	if ended.outcome.isInterrupted() {
		s.recovery = &recovery{dueHooks: r.listAnnouncedHooks(), attempted: r.configured, before: r.before}
		s.noteUnrecorded(r)
	}
	if r.applied {
		s.recovery = nil
	}
	if s.recovery != nil {
		s.recovery.dueHooks = filter(s.recovery.dueHooks, func(hook key) bool { return !slices.Contains(r.written, hook) })
	}
	for name, live := range s.live {
		if slices.Contains(s.state[s.unrecorded[live.uid].address].objects, name) {
			delete(s.unrecorded, live.uid)
		}
		if r.isAdoptedByOtherState(name) && r.isTakenBack(name) && ended.outcome != planRefused {
			s.adoptedUID = ""
		}
	}
}

var announcedHook = regexp.MustCompile(`(?:pre|post)-(?:install|upgrade|delete): \w+ \S+`)

// listAnnouncedHooks returns the hooks that the plan said it would run.
func (r record) listAnnouncedHooks() []key {
	announced := strings.Join(announcedHook.FindAllString(strings.Join(r.warnings, " "), -1), " ")
	var hooks []key
	for _, resource := range r.resources {
		hooks = append(hooks, filter(resource.hooks, func(hook key) bool { return namesObject(announced, hook) })...)
	}
	slices.Sort(hooks)
	return slices.Compact(hooks)
}

func (s *sequence) noteUnrecorded(r record) {
	for _, name := range r.written {
		live, exists := r.after[name]
		for _, block := range s.config.listHolders(name) {
			stored := s.state[block.address()]
			if !exists || live.isHook || slices.Contains(stored.objects, name) {
				continue
			}
			s.unrecorded[live.uid] = unrecordedObject{
				address:        block.address(),
				wasAdopted:     r.before[name].uid == live.uid,
				byBundleUpdate: block.isBundle() && slices.ContainsFunc(stored.objects, func(held key) bool { return r.canTellOfAdditions(held, block.lists(held)) }),
			}
		}
	}
}

// canTellOfAdditions reports whether a stored object of a bundle has outlasted the run as that bundle's own.
func (r record) canTellOfAdditions(stored key, isStillDeclared bool) bool {
	return isStillDeclared && r.existed(stored) && !r.isLost(stored) && !r.isAdoptedByOtherState(stored)
}

// listUnrecordedAdditions returns what an interrupted update has added to the bundle. The bundle's next refresh is to find those objects.
func (s *sequence) listUnrecordedAdditions(live map[key]liveObject, address string) []key {
	return filter(slices.Sorted(maps.Keys(live)), func(name key) bool {
		how := s.unrecorded[live[name].uid]
		return how.address == address && how.byBundleUpdate && !how.wasAdopted
	})
}

func (s *sequence) listConfiguredFields() map[key]fields {
	configured := map[key]fields{}
	if s.step.destroysAll {
		return configured
	}
	for _, o := range s.config.listDeclared() {
		var tree map[string]any
		require.NoError(s.t, json.Unmarshal([]byte(o.renderJSON(o.metadata())), &tree))
		if o.hookEvents == "" {
			configured[o.key()] = readFields(tree)
		}
	}
	for _, target := range s.config.listPatchTargets() {
		configured[target.key()] = fields{"metadata.annotations." + patchAnnotation: fmt.Sprint(target.revision)}
	}
	return configured
}
