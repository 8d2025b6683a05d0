package wide

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	ledger   key = "PersistentVolumeClaim/shop/ledger"
	settings key = "ConfigMap/shop/settings"
	login    key = "Secret/shop/login"
	migrate  key = "Job.batch/shop/migrate"
	database key = "Database.operator.example.test/shop/orders"
	set      key = "StatefulSet.apps/shop/db"
	replica  key = "PersistentVolumeClaim/shop/data-db-1"
	shop     key = "Namespace/shop"
)

// A change alters the record of an apply that did nothing.
type change func(*record)

// quietRecord has two resources, "a" and "b", that hold nothing.
func quietRecord(changes []change) record {
	r := record{
		resources: []resourceRecord{{address: "a"}, {address: "b"}},
		before:    map[key]liveObject{},
		after:     map[key]liveObject{},
		applied:   true,
	}
	for _, apply := range changes {
		apply(&r)
	}
	return r
}

func first(resource resourceRecord) change {
	resource.address = "a"
	return func(r *record) { r.resources[0] = resource }
}

func second(resource resourceRecord) change {
	resource.address = "b"
	return func(r *record) { r.resources[1] = resource }
}

func vanishes(name key, live liveObject) change {
	live.uid = "old"
	return func(r *record) { r.before[name] = live }
}

func isDeleted(name key) change {
	return func(r *record) {
		r.before[name] = liveObject{uid: "old"}
		r.deleted = append(r.deleted, name)
	}
}

func isMade(name key, live liveObject) change {
	live.uid = "new"
	return func(r *record) {
		r.after[name] = live
		r.made = map[string]bool{"new": true}
	}
}

func warns(text string) change {
	return func(r *record) { r.warnings = append(r.warnings, text) }
}

func protects(kind string) change {
	return func(r *record) { r.protectedKinds = []string{kind} }
}

func keys(names ...key) []key { return names }

func passwordChanges(r *record) {
	r.before[login] = liveObject{uid: "same", values: map[string]string{"password": "theirs"}}
	r.after[login] = liveObject{uid: "same", values: map[string]string{"password": "ours"}}
}

func hookComesAndGoes(r *record) { r.deleted = keys(migrate) }

func nextPlanChangesA(r *record) { r.nextPlanChanges = []string{"a"} }

func scalesDownToOne(r *record) {
	r.before[replica] = liveObject{uid: "old", statefulSet: set, ordinal: 1}
	r.replicas = map[key]int{set: 1}
}

// databaseTakesLedger deletes a custom object that owns a PVC through a Secret.
func databaseTakesLedger(r *record) {
	isDeleted(database)(r)
	vanishes(login, liveObject{owners: keys(database)})(r)
	vanishes(ledger, liveObject{owners: keys(login)})(r)
}

func shopTakesSettings(r *record) {
	isDeleted(shop)(r)
	vanishes(settings, liveObject{containers: keys(shop)})(r)
}

func writes(name key) change {
	return func(r *record) { r.written = append(r.written, name) }
}

func fails(r *record) { r.applied = false }

func follows(accident recovery) change {
	return func(r *record) { r.recovery = &accident }
}

// settingsHave gives the ConfigMap these values after the apply. Its configuration has size = 1.
func settingsHave(values fields) change {
	return func(r *record) {
		r.configured = map[key]fields{settings: {"size": "1"}}
		r.after[settings] = liveObject{uid: "same", fields: values}
	}
}

// colourWasAttempted follows a run that added a colour to the ConfigMap, which had these values until then.
func colourWasAttempted(earlier fields) change {
	return follows(recovery{
		attempted: map[key]fields{settings: {"size": "1", "colour": "red"}},
		before:    map[key]liveObject{settings: {uid: "same", fields: earlier}},
	})
}

func settingsAreUnrecorded(how unrecordedObject) change {
	return func(r *record) {
		isMade(settings, liveObject{})(r)
		r.unrecorded = map[string]unrecordedObject{"new": how}
	}
}

func settingsExist(r *record) {
	r.before[settings] = liveObject{uid: "old"}
	r.after[settings] = liveObject{uid: "old"}
}

func secondStateHasSettings(r *record) {
	r.adoptedUID = "theirs"
	r.before[settings] = liveObject{uid: r.adoptedUID, containers: keys(shop)}
	if _, exists := r.after[settings]; exists {
		r.after[settings] = r.before[settings]
	}
}

func onOtherCluster(r *record) { r.inOtherCluster = true }

// changesHands has resource "b" delete the object that "a" takes, so that the next plan changes "a".
func changesHands(name key) change {
	return func(r *record) {
		isDeleted(name)(r)
		first(resourceRecord{declared: keys(name), adopts: true})(r)
		second(resourceRecord{action: destroy, held: keys(name), allowed: keys(name)})(r)
		nextPlanChangesA(r)
	}
}

// leavesPrune has a replacement keep an object that has left the YAML.
func leavesPrune(r *record) {
	first(resourceRecord{action: replace, held: keys(settings)})(r)
	r.applyWarnings = []string{"ConfigMap shop/settings was not deleted. The next plan prunes it."}
	nextPlanChangesA(r)
}

// refusesAfterUnseenDrift has the next plan fail for a resource, after an object of resource "a" has drifted.
func refusesAfterUnseenDrift(address string) change {
	return func(r *record) {
		first(resourceRecord{declared: keys(settings)})(r)
		r.unseenDrift, r.nextPlanRefuses = keys(settings), []string{address}
	}
}

func lacksConnection(r *record) { r.connectionIsUnknown = true }

const handsWarning = "An object may be deleted while it changes hands: "

var harmless = map[string][]change{
	"nothing happens":        nil,
	"a prune that is named":  {isDeleted(settings), warns("The bundle will delete ConfigMap shop/settings.")},
	"a destroy of a PVC":     {isDeleted(ledger), first(resourceRecord{action: destroy, held: keys(ledger)})},
	"a replacement of a PVC": {isDeleted(ledger), first(resourceRecord{action: replace, held: keys(ledger), declared: keys(ledger)})},
	"an allowed prune of a PVC": {
		isDeleted(ledger), warns("deletes shop/ledger"), first(resourceRecord{held: keys(ledger), allowed: keys(ledger)}),
	},
	"an allowed prune of a PVC's owner": {
		databaseTakesLedger, warns("deletes orders and ledger"), first(resourceRecord{held: keys(database), allowed: keys(database)}),
	},
	"a destroy of an owner whose PVC is named": {
		databaseTakesLedger, warns("deletes ledger too"), first(resourceRecord{action: destroy, held: keys(database)}),
	},
	"an allowed replacement of a Namespace": {
		shopTakesSettings, first(resourceRecord{action: replace, held: keys(shop), allowed: keys(shop)}),
	},
	"a scale-down to the default, which is said": {
		scalesDownToOne, func(r *record) { r.replicas = nil }, warns("The replica count goes back to 1: shop/db"), warns("deletes data-db-1"),
	},
	"a replacement of a PVC that a spare resource lets go of": {
		isDeleted(ledger), first(resourceRecord{action: destroy, held: keys(ledger)}), second(resourceRecord{action: replace, held: keys(ledger), declared: keys(ledger)}),
	},
	"a refusal of the prune that a replacement has left": {
		leavesPrune, func(r *record) {
			r.connectionIsUnknown, r.nextPlanChanges, r.nextPlanRefuses = true, nil, []string{"a"}
		},
	},
	"a scale-down that is named":                        {scalesDownToOne, warns("deletes data-db-1")},
	"a scale-down with a pattern, without a connection": {scalesDownToOne, warns("may delete data-db-*"), lacksConnection},
	"a prune that is left, without a connection":        {leavesPrune, lacksConnection},
	"an allowed adoption":                               {passwordChanges, first(resourceRecord{adopts: true, declared: keys(login), allowed: keys(login)})},
	"an update of a Secret":                             {passwordChanges, first(resourceRecord{adopts: true, declared: keys(login), held: keys(login)})},
	"a new hook in unknown YAML":                        {hookComesAndGoes, first(resourceRecord{yamlIsUnknown: true, hooks: keys(migrate)})},
	"a hook that stays":                                 {isMade(migrate, liveObject{isHook: true})},
	"an object in a state":                              {isMade(settings, liveObject{}), first(resourceRecord{heldAfter: keys(settings)})},
	"a leftover of a failure":                           {isMade(settings, liveObject{}), func(r *record) { r.applied = false }},
	"drift that no refresh saw": {
		nextPlanChangesA, first(resourceRecord{declared: keys(settings)}), func(r *record) { r.unseenDrift = keys(settings) },
	},
	"a write to an object that two resources manage": {
		nextPlanChangesA, first(resourceRecord{declared: keys(settings)}), second(resourceRecord{declared: keys(settings)}), writes(settings),
	},
	"a move that loses an object, as the plan warned": {changesHands(settings), warns(handsWarning + "shop/settings")},

	"a recovery that finishes": {colourWasAttempted(nil), settingsHave(fields{"size": "1", "default": "x"})},
	"a value of an adoption that was never stored": {
		colourWasAttempted(nil), settingsHave(fields{"size": "1", "colour": "red"}),
		func(r *record) { r.unrecorded = map[string]unrecordedObject{r.after[settings].uid: {wasAdopted: true}} },
	},
	"a recovery that fails":                         {follows(recovery{dueHooks: keys(migrate)}), settingsHave(nil), fails},
	"a recovery that runs the due hook":             {follows(recovery{dueHooks: keys(migrate)}), writes(migrate)},
	"a value from before the interrupted run":       {colourWasAttempted(fields{"colour": "red"}), settingsHave(fields{"size": "1", "colour": "red"})},
	"an object of a resource that was never stored": {settingsAreUnrecorded(unrecordedObject{})},
	"a refusal to undo drift that no refresh saw":   {refusesAfterUnseenDrift("a")},
	"an object that an interrupted run adopted":     {settingsAreUnrecorded(unrecordedObject{byBundleUpdate: true, wasAdopted: true})},
	"a patch on another cluster":                    {onOtherCluster, writes(settings), func(r *record) { r.patched = keys(settings) }},
	"a destroy under keep on another cluster":       {onOtherCluster, first(resourceRecord{held: keys(settings), keeps: true})},
	"an object that is let go to a second state":    {settingsExist, secondStateHasSettings, first(resourceRecord{action: destroy, held: keys(settings)})},
	"an object that is adopted back from a second state": {
		settingsExist, secondStateHasSettings, writes(settings), first(resourceRecord{adopts: true, declared: keys(settings)}),
	},
}

var harmful = map[string]struct {
	changes []change
	want    violation
}{
	"a silent prune": {
		[]change{isDeleted(settings), first(resourceRecord{held: keys(settings)})},
		violation{onlyWhatWasShown, string(settings)},
	},
	"a refusal that another resource's drift does not explain": {
		[]change{refusesAfterUnseenDrift("b")},
		violation{nextPlanIsEmpty, "the plan fails for b"},
	},
	"a silent recreation": {
		[]change{vanishes(settings, liveObject{}), func(r *record) { r.after[settings] = liveObject{uid: "new"} }},
		violation{onlyWhatWasShown, string(settings)},
	},
	"a silent delete of a hook that the apply made": {
		[]change{hookComesAndGoes, first(resourceRecord{hooks: keys(migrate)})},
		violation{onlyWhatWasShown, string(migrate)},
	},
	"a delete under another resource's destroy": {
		[]change{isDeleted(settings), first(resourceRecord{held: keys(settings)}), second(resourceRecord{action: destroy})},
		violation{onlyWhatWasShown, string(settings)},
	},
	"a warning of a longer name": {
		[]change{isDeleted(settings), warns("deletes shop/settings2")},
		violation{onlyWhatWasShown, string(settings)},
	},
	"a warning that names only an object in the Namespace": {
		[]change{isDeleted(shop), warns("deletes shop/settings")},
		violation{onlyWhatWasShown, string(shop)},
	},
	"a warning that the object stays": {
		[]change{isDeleted(settings), warns("ConfigMap shop/settings will not be deleted")},
		violation{onlyWhatWasShown, string(settings)},
	},
	"a destroy that does not name the PVC which goes along": {
		[]change{databaseTakesLedger, first(resourceRecord{action: destroy, held: keys(database)})},
		violation{onlyWhatWasShown, string(ledger)},
	},
	"a destroy of a Namespace with no word of its contents": {
		[]change{shopTakesSettings, first(resourceRecord{action: destroy, held: keys(shop)})},
		violation{onlyWhatWasShown, string(settings)},
	},
	"a prune of a PVC while another PVC is allowed": {
		[]change{isDeleted(ledger), warns("deletes ledger"), first(resourceRecord{held: keys(ledger), allowed: keys(replica)})},
		violation{noDataAsSideEffect, string(ledger)},
	},
	"a prune of a PVC that an unrelated resource allows": {
		[]change{isDeleted(ledger), warns("deletes ledger"), first(resourceRecord{held: keys(ledger)}), second(resourceRecord{allowed: keys(ledger)})},
		violation{noDataAsSideEffect, string(ledger)},
	},
	"a prune of a PVC's owner": {
		[]change{databaseTakesLedger, warns("deletes orders and ledger"), first(resourceRecord{held: keys(database)})},
		violation{noDataAsSideEffect, string(ledger)},
	},
	"a replacement of a PVC's owner": {
		[]change{databaseTakesLedger, warns("deletes ledger"), first(resourceRecord{action: replace, held: keys(database), declared: keys(database)})},
		violation{noDataAsSideEffect, string(ledger)},
	},
	"a replacement of a Namespace that others use": {
		[]change{shopTakesSettings, warns("deletes shop"), first(resourceRecord{action: replace, held: keys(shop)})},
		violation{noDataAsSideEffect, string(settings)},
	},
	"a hook that deletes a PVC in a replacement": {
		[]change{isDeleted(ledger), first(resourceRecord{action: replace, hooks: keys(ledger)})},
		violation{noDataAsSideEffect, string(ledger)},
	},
	"a move that deletes a PVC": {
		[]change{isDeleted(ledger), first(resourceRecord{action: destroy, held: keys(ledger)}), second(resourceRecord{declared: keys(ledger)})},
		violation{noDataAsSideEffect, string(ledger)},
	},
	"a destroy of a PVC that another resource with unknown YAML holds too": {
		[]change{
			isDeleted(ledger),
			first(resourceRecord{action: destroy, held: keys(ledger)}),
			second(resourceRecord{held: keys(ledger), declared: keys(ledger), yamlIsUnknown: true}),
		},
		violation{noDataAsSideEffect, string(ledger)},
	},
	"a scale-down to the default, which is not said": {
		[]change{scalesDownToOne, func(r *record) { r.replicas = nil }, warns("deletes data-db-1")},
		violation{noDataAsSideEffect, string(replica)},
	},
	"a PVC that goes without a scale-down": {
		[]change{scalesDownToOne, warns("deletes data-db-1"), func(r *record) { r.replicas[set] = 2 }},
		violation{noDataAsSideEffect, string(replica)},
	},
	"an adoption that overwrites a password": {
		[]change{passwordChanges, first(resourceRecord{adopts: true, declared: keys(login)})},
		violation{noDataAsSideEffect, string(login)},
	},
	"an allowed destroy of a protected kind": {
		[]change{isDeleted(ledger), protects(kindPVC), first(resourceRecord{action: destroy, held: keys(ledger), allowed: keys(ledger)})},
		violation{nothingProtected, string(ledger)},
	},
	"a prune of a kind that is protected with its group": {
		[]change{isDeleted(set), warns("deletes db"), protects("StatefulSet.apps")},
		violation{nothingProtected, string(set)},
	},
	"a delete of a kept object": {
		[]change{isDeleted(settings), vanishes(settings, liveObject{mustStay: true}), warns("deletes settings")},
		violation{nothingKept, string(settings)},
	},
	"a replacement by an object that is denied": {
		[]change{
			isDeleted(settings),
			first(resourceRecord{action: replace, held: keys(settings), declared: keys(settings)}),
			func(r *record) { r.denied = keys(settings) },
		},
		violation{onlyForAcceptableNew, string(settings)},
	},
	"an object in no state":                        {[]change{isMade(settings, liveObject{})}, violation{nothingLeftBehind, string(settings)}},
	"a next plan that has a change":                {[]change{nextPlanChangesA}, violation{nextPlanIsEmpty, "a"}},
	"a next plan that has an error":                {[]change{func(r *record) { r.nextPlanRefuses = []string{"a"} }}, violation{nextPlanIsEmpty, "the plan fails for a"}},
	"a prune that is left by a plan that knew all": {[]change{leavesPrune}, violation{nextPlanIsEmpty, "a"}},
	"advice that lifts no refusal": {
		[]change{func(r *record) { r.advised = []string{"a"} }, func(r *record) { r.refusedResources = []string{"a"} }},
		violation{adviceWorks, "a"},
	},
	"a move that loses an object, with another warning": {
		[]change{changesHands(settings), warns("deletes shop/settings"), warns(handsWarning + "shop/login")},
		violation{nextPlanIsEmpty, "a"},
	},
	"a move that loses a PVC, as the plan warned": {
		[]change{changesHands(ledger), warns(handsWarning + "shop/ledger")},
		violation{nextPlanIsEmpty, "a"},
	},
	"a change after a move that kept the object": {
		[]change{changesHands(settings), warns(handsWarning + "shop/settings"), func(r *record) { r.after[settings] = liveObject{uid: "new"} }},
		violation{nextPlanIsEmpty, "a"},
	},

	"a recovery that leaves another value": {
		[]change{follows(recovery{}), settingsHave(fields{"size": "2"})},
		violation{valuesAreThere, string(settings) + " size"},
	},
	"a recovery that leaves an object out": {
		[]change{follows(recovery{}), settingsHave(nil), func(r *record) { delete(r.after, settings) }},
		violation{valuesAreThere, string(settings)},
	},
	"a recovery that leaves a reverted value": {
		[]change{colourWasAttempted(nil), settingsHave(fields{"size": "1", "colour": "red"})},
		violation{leftoversAreGone, string(settings) + " colour"},
	},
	"a recovery that leaves an object of a killed bundle": {
		[]change{settingsAreUnrecorded(unrecordedObject{byBundleUpdate: true})},
		violation{nothingLeftBehind, string(settings)},
	},
	"a recovery that skips a hook":   {[]change{follows(recovery{dueHooks: keys(migrate)})}, violation{dueHooksHaveRun, string(migrate)}},
	"a failure on a rebuilt cluster": {[]change{follows(recovery{mustSucceed: true}), fails}, violation{rebuildTakesOneApply, "it failed"}},
	"a hook on another cluster":      {[]change{onOtherCluster, writes(migrate)}, violation{nothingOfOthers, string(migrate)}},
	"a changed value on another cluster": {
		[]change{onOtherCluster, settingsExist, func(r *record) { r.after[settings] = liveObject{uid: "old", fields: fields{"size": "2"}} }},
		violation{nothingOfOthers, string(settings)},
	},
	"a destroy that forgets an object on another cluster": {
		[]change{onOtherCluster, first(resourceRecord{held: keys(settings)})},
		violation{stateOutlastsOtherCluster, string(settings)},
	},
	"a write to a second state's object": {
		[]change{settingsExist, secondStateHasSettings, writes(settings), first(resourceRecord{adopts: true, held: keys(settings), declared: keys(settings)})},
		violation{nothingOfOthers, string(settings)},
	},
	"a destroy of a second state's object": {
		[]change{isDeleted(settings), secondStateHasSettings, first(resourceRecord{action: destroy, held: keys(settings)})},
		violation{nothingOfOthers, string(settings)},
	},
	"a hook beside a second state's object": {
		[]change{
			settingsExist, secondStateHasSettings, writes(migrate),
			first(resourceRecord{held: keys(settings), declared: keys(settings), hooks: keys(migrate)}),
		},
		violation{nothingOfOthers, string(migrate)},
	},
	"a prune of the Namespace of a second state's object": {
		[]change{shopTakesSettings, secondStateHasSettings, warns("deletes shop"), first(resourceRecord{held: keys(shop, settings)})},
		violation{noDataAsSideEffect, string(settings)},
	},
}

func TestTheOracleAcceptsWhatTheRulesAllow(t *testing.T) {
	for name, changes := range harmless {
		assert.Empty(t, findViolations(quietRecord(changes)), name)
	}
}

func TestTheOracleCatchesEachSortOfViolation(t *testing.T) {
	for name, example := range harmful {
		assert.Equal(t, []violation{example.want}, findViolations(quietRecord(example.changes)), name)
	}
}
