package helmrelease

import (
	"encoding/base64"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart/helmlib"
	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

var library = helmlib.New(helmlib.DefaultLimits)

func revisionWith(config string, note recordNote) *revision {
	return &revision{stored: stored{record: &record{Config: json.RawMessage(config)}}, note: note}
}

func paths(texts ...string) (all []morph.Path) {
	for _, text := range texts {
		all = append(all, morph.KnownPath(text))
	}
	return all
}

func settings(name, value string) []chart.Setting { return []chart.Setting{{Name: name, Value: value}} }

func TestAnUpgradeKeepsWhatItsArgumentsSayOfTheLastRevisionsValues(t *testing.T) {
	base := revisionWith(`{"old": 1, "pin": 12345678901234567, "word": "hush"}`, recordNote{WriteOnly: paths("pin"), Hidden: paths("word")})
	given := chart.Inputs{Texts: []string{"new: 1"}, WriteOnly: settings("pin", "7")}
	for name, c := range map[string]struct {
		arguments Arguments
		want      string
		note      recordNote
	}{
		"the same revision": {Arguments{Inputs: given, WriteOnlyRevision: 1}, `{"new":1,"pin":12345678901234567}`, recordNote{WriteOnly: paths("pin")}},
		"a higher revision": {Arguments{Inputs: given, WriteOnlyRevision: 2}, `{"new":1,"pin":7}`, recordNote{WriteOnly: paths("pin")}},
		"a value that has left set_wo": {
			Arguments{Inputs: chart.Inputs{Sensitive: settings("pin", "8")}, WriteOnlyRevision: 1}, `{"pin":8}`, recordNote{Hidden: paths("pin")},
		},
		"no revision":      {Arguments{Inputs: given}, `{"new":1}`, recordNote{}},
		"no values at all": {Arguments{}, `{"old":1,"pin":12345678901234568,"word":"hush"}`, recordNote{Hidden: paths("word", "pin")}},
		"reset_values":     {Arguments{ResetValues: true, ReuseValues: true}, `{}`, recordNote{}},
		"reuse_values": {
			Arguments{Inputs: given, ReuseValues: true, WriteOnlyRevision: 1}, `{"new":1,"old":1,"pin":12345678901234567,"word":"hush"}`,
			recordNote{Hidden: paths("word", "pin"), WriteOnly: paths("pin")},
		},
		"sensitive_values": {
			Arguments{Inputs: chart.Inputs{Texts: []string{"{a: my hush, b: plain}"}}, SensitiveValues: []string{"hush"}}, `{"a":"my hush","b":"plain"}`,
			recordNote{Hidden: paths("a")},
		},
	} {
		chosen, err := chooseValues(library, c.arguments, 1, base)
		require.NoError(t, err)
		text, err := json.Marshal(chosen.all(library))
		require.NoError(t, err)
		assert.Equal(t, c.want, string(text), name)
		assert.Equal(t, c.note, chosen.note(), name)
	}
}

func TestOfAnotherProgramsValuesOnlyThoseThatSetWONamesAreKept(t *testing.T) {
	base := revisionWith(`{"value": "old", "byHand": 1, "pin": 5}`, recordNote{WriteOnly: paths("value", "byHand", "pin"), Inferred: true})
	chosen, err := chooseValues(library, Arguments{Inputs: chart.Inputs{Set: settings("value", "new"), WriteOnly: settings("pin", "7")}, WriteOnlyRevision: 1}, 1, base)
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"value": "new", "pin": int64(5)}, chosen.all(library))
}

func TestAnEscapedValueIsTakenOutOfAMessage(t *testing.T) {
	assert.Equal(t, "at /pin:\n"+morph.HiddenValue, redact("at /pin:\n"+`'it\'s"a\\b' does not match`, []string{`it's"a\b`}))
}

func TestWhatTheStateCannotExplainOfAnotherProgramsValuesIsHidden(t *testing.T) {
	foreign := &record{Config: json.RawMessage(`{"known": "in the state", "word": "listed", "byHand": "who knows", "count": 3}`)}
	r := &release{Provider: &Provider{Library: library}}
	r.prior.Inputs = chart.Inputs{Texts: []string{"known: in the state"}, Sensitive: settings("word", "listed")}
	assert.Equal(t, recordNote{Hidden: paths("word", "byHand"), Inferred: true}, r.inferNote(foreign))
	r.prior.WriteOnlyRevision = 1
	assert.Equal(t, recordNote{Hidden: paths("word"), WriteOnly: paths("byHand", "count"), Inferred: true}, r.inferNote(foreign))
}

func TestMetadataShowsNoHiddenValue(t *testing.T) {
	read := revisionWith(`{"licence": "gold-4711", "db": {"password": "open-sesame", "secretName": "login"}, "url": "a?k=gold-4711"}`, recordNote{Hidden: paths("licence")})
	hidden := hiddenValues(read.values(), read.note, change.Content{})
	assert.ElementsMatch(t, []string{"gold-4711", "open-sesame"}, hidden)
	assert.JSONEq(t, `{"licence": "(sensitive value)", "db": {"password": "`+morph.HiddenValue+`", "secretName": "login"}, "url": "`+morph.HiddenValue+`"}`,
		shownValues(read, Arguments{}, hidden))
	assert.Equal(t, "{}", shownValues(read, Arguments{WriteOnlyRevision: 1}, hidden))

	notes := "Log in with open-sesame.\nplain\necho " + base64.StdEncoding.EncodeToString([]byte("me:gold-4711"))
	assert.Equal(t, "Log in with "+morph.HiddenValue+".\nplain\n"+morph.HiddenValue, redact(notes, hidden))
}

func TestOnlyAnInputMakesARevision(t *testing.T) {
	stored := State{Arguments: Arguments{Inputs: chart.Inputs{Set: settings("a", "1")}, Description: "first", WriteOnlyRevision: 2, PostRender: &PostRender{}}}
	changes := func(edit func(*Arguments)) bool {
		a := stored.Arguments
		edit(&a)
		return a.changesInputsOf(stored)
	}
	for name, edit := range map[string]func(*Arguments){
		"a timeout":              func(a *Arguments) { a.TimeoutSeconds, a.Wait, a.Atomic, a.MaxHistory = 1, true, true, 3 },
		"a password":             func(a *Arguments) { a.Password = "rotated" },
		"an emptied description": func(a *Arguments) { a.Description = "" },
		"other ways to say none": func(a *Arguments) { a.Texts, a.PostRender, a.Sensitive = []string{""}, nil, []chart.Setting{} },
		"the default type":       func(a *Arguments) { a.Set = []chart.Setting{{Name: "a", Value: "1", Type: "auto"}} },
		"a revision of nothing":  func(a *Arguments) { a.WriteOnlyRevision = 0 },
	} {
		assert.False(t, changes(edit), name)
	}
	for name, edit := range map[string]func(*Arguments){
		"a value":           func(a *Arguments) { a.Set = settings("a", "2") },
		"a description":     func(a *Arguments) { a.Description = "second" },
		"a higher revision": func(a *Arguments) { a.WriteOnlyRevision = 3 },
		"a filter":          func(a *Arguments) { a.PostRender = &PostRender{Path: "./filter"} },
		"an unknown":        func(a *Arguments) { a.InputsAreUnknown = true },
	} {
		assert.True(t, changes(edit), name)
	}
}

func TestAnUpgradeChoosesItsVersionAsEachMajorVersionDoes(t *testing.T) {
	stored := State{Arguments: Arguments{Source: chart.Source{Repository: "https://a.test", Chart: "store"}}}
	stored.Results.Metadata = Metadata{Chart: "store", Version: "1.1.0"}
	for _, c := range []struct {
		major                int
		wanted, newest, want string
		isSettled            bool
	}{
		{2, "", "1.2.0", "1.1.0", true},
		{3, "", "1.2.0", "1.2.0", true},
		{3, "", "", "", false},
		{2, "~1.1", "", "1.1.0", true},
		{2, "~1.2", "", "~1.2", false},
		{3, "1.0.0", "1.2.0", "1.0.0", true},
	} {
		a := stored.Arguments
		a.Version, stored.Private.NewestVersion = c.wanted, c.newest
		source, isSettled := (&Provider{Library: library, Major: c.major}).chooseSource(stored, a)
		assert.Equal(t, c.want, source.Version, c)
		assert.Equal(t, c.isSettled, isSettled, c)
	}
}

func TestWhatDiffersBetweenTwoRenderingsShowsAsGeneratedInTurns(t *testing.T) {
	const first, second = `{"data":{"id":"a","same":"1"},"list":["a"]}`, `{"data":{"id":"f","same":"1"},"list":["f","f"]}`
	once := showGenerated(first, findGenerated(first, second, ""), nil)
	assert.JSONEq(t, `{"data": {"id": "(generated)", "same": "1"}, "list": "(generated)"}`, once)
	again := showGenerated(first, findGenerated(first, second, once), nil)
	assert.JSONEq(t, `{"data": {"id": "(generated again)", "same": "1"}, "list": "(generated again)"}`, again)
	assert.Equal(t, again, showGenerated(second, generatedIn(again), nil))
}
