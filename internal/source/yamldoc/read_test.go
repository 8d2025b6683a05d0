package yamldoc_test

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/tools"
)

const (
	head     = "apiVersion: example.test/v1\nkind: Widget\nmetadata: {name: w, annotations: {a: b}}\n"
	jsonHead = `{"apiVersion": "example.test/v1", "kind": "Widget", "metadata": {"name": "w", "annotations": {"a": "b"}}`
)

func read(t require.TestingT, text string) []yamldoc.Document {
	documents, err := yamldoc.Read(text)
	require.NoError(t, err)
	return documents
}

func values(documents []yamldoc.Document) []any {
	all := []any{}
	for _, document := range documents {
		all = append(all, document.Value)
	}
	return all
}

func places(documents []yamldoc.Document) (all []string) {
	for _, document := range documents {
		all = append(all, document.Where())
	}
	return all
}

func tree(t *testing.T, text string) any {
	value, err := payload.Parse([]byte(text))
	require.NoError(t, err)
	return value
}

var readByKubectl = map[string]string{
	"words":   head + "v: [y, N, on, Off, yES, ~, Null, nil, '', 'on', 2001-01-01, 2001-01-01T10:00:00Z, 1:20, =, <<]",
	"numbers": head + "v: [0644, 0o17, 0x1F, 0b11, -0b11, 089, 1_000, +1, 1., .5, ._5, -.5e1, 1e3, 1.10, 00.5, 1e999, 0x, -, 9007199254740993]",
	"tags":    head + "v: [!!str 1, !!int '2', !!float 3, !!bool 'yes', !!null '', !!binary aGk=, !!binary //8=, !own 4, !!set {a}]",
	"keys":    head + "v: {1: a, 0x10: b, on: c, n: d, 1.50: e, 1e7: f, 3.14159265358979: g, 2001-01-01: h, '<<': i}",
	"twice":   head + "v: {a: 1}\nv: {b: 2}",
	"merges":  head + "a: &a {k: 1, l: 1}\nb: &b {k: 2, m: 2}\nc: {<<: [*a, *b], l: 3}\nd: {k: 4, <<: *a}\ne: &a 5\nf: *a\n*a : key",
	"blocks":  head + "a: |\n  x\n  ---\n  ...\nb: |+\n  x\n\n---\n" + head + "c: >\n  x\n  y\n---\n" + head + "d: |\n  no newline follows",
	"markers": "# header\n---\n---\n# nothing\n--- # comment\n" + head + "...\n---#close\nnull\n---\t\n" + head + "...\n# end\n",
	"CRLF":    strings.ReplaceAll(head+"a: |\n  x\n  y\n---\n"+head, "\n", "\r\n"),
	"marks":   "\ufeff" + head + "---\n\ufeff" + head,

	"mark and CRLF": "\ufeff" + head + "v: é😀\r\n---\r\n" + head,
	"mark and JSON": "\ufeff" + jsonHead + "}\r\n",

	"JSON":           "\n\t" + jsonHead + ",\n\t" + `"v": ["a\/b", "\ud83d\ude00", "on", 1e3, 9007199254740993], "w": 1, "w": 2}`,
	"JSON stream":    jsonHead + "}" + jsonHead + "}\n" + jsonHead + "}",
	"JSON then YAML": jsonHead + "}\n---\n" + head,
	"almost JSON":    jsonHead + ", v: on, } # comment",

	"lists": "{apiVersion: v1, kind: List, items: [" + jsonHead + "}, " + jsonHead + "}]}\n---\n" +
		"{apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: c, annotations: {a: b}}}]}\n---\n" +
		strings.Replace(head, "Widget", "AllowList", 1),
}

func TestValuesAreThoseThatKubectlReads(t *testing.T) {
	kubectl, err := tools.Path("kubectl")
	require.NoError(t, err)
	for name, text := range readByKubectl {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var stderr strings.Builder
			command := exec.CommandContext(t.Context(), kubectl, "annotate", "--local", "-f", "-", "-o", "json", "--overwrite", "a=b")
			command.Env = []string{"KUBECONFIG=" + os.DevNull, "KUBERC=off", "HOME=" + t.TempDir()}
			command.Stdin, command.Stderr = strings.NewReader(text), &stderr
			printed, err := command.Output()
			require.NoError(t, err, stderr.String())

			want := tree(t, "["+strings.ReplaceAll(string(printed), "\n}\n{", "},{")+"]")
			assert.Equal(t, want, values(yamldoc.Flatten(read(t, text))))
		})
	}
}

func TestNothingIsLostWhereKubectlRoundsDropsOrRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"- 123456789012345678901234567890\n- 0.12345678901234567890123": `[[123456789012345678901234567890, 0.12345678901234567890123]]`,

		"a: 1\n...\nb: 2":           `[{"a": 1}, {"b": 2}]`,
		"a: 1\r---\rb: 2":           `[{"a": 1}, {"b": 2}]`,
		"a: 1\n\ufeff---\nb: 2":     `[{"a": 1}, {"b": 2}]`,
		"--- {a: 1}\n--- |\n  text": `[{"a": 1}, "text\n"]`,
		"%YAML 1.1\n---\na: 1":      `[{"a": 1}]`,
		"{}\n---\n[]\n---\nfalse":   `[{}, [], false]`,
		"":                          `[]`,
	} {
		assert.Equal(t, tree(t, want), values(read(t, text)), text)
	}
}

func TestDocumentsKnowTheirPlace(t *testing.T) {
	documents := read(t, "# header\n---\na: 1\n---\n# empty\n---\n\n# comment\nb: 2\n---\n{\n}\n\n{} {}\n")

	assert.Equal(t, []string{
		"document 1 (line 3)", "document 2 (line 9)", "document 3 (line 11)", "document 4 (line 14)", "document 5 (line 14)",
	}, places(documents))
}

// broken has faults in the third line of each text.
var broken = map[string]string{
	"a:\n  b: 1\n c: s3cr3t\nd: 1":                 "did not find expected key",
	"a: 1\nb: 2\nc: s3cr3t: x\nd: 1":               "mapping values are not allowed",
	"a: 1\nb: 2\n\tc: s3cr3t\nd: 1":                "tab",
	"a: 1\nb: 2\nc: \"s3cr3t\nd: 1\ne: 1":          "unexpected end",
	"a: 1\nb: 2\ns3cr3t\n\nd: 1":                   "could not find expected ':'",
	"a: [\n  1,\n  s3cr3t}\nd: 1":                  "did not find expected ','",
	"a: 1\nb: 2\nc: [s3cr3t,":                      "did not find expected node content",
	"\n\n@s3cr3t: 1\nb: 1":                         "cannot start any token",
	"  a: 1\n  b: 2\nc: s3cr3t\nd: 1":              "document start",
	"a: 1\nb: 2\nc: *s3cr3t\nd: 1":                 "alias names no earlier anchor",
	"a: 1\nb: &s3cr3t\n- *s3cr3t":                  "inside its own anchor",
	"a: 1\nb: 2\nc: !!int s3cr3t":                  "does not fit",
	"a: 1\nb: 2\nc: !!binary s3cr3t":               "does not fit",
	"a: 1\nb: 2\n<<: s3cr3t":                       "merge key",
	"a: 1\nb: 2\nc: {{ s3cr3t }}":                  "template",
	"a: 1\nb: 2\n~: s3cr3t":                        "a key is null",
	"a: 1\nb: 2\nc: .inf":                          "infinity",
	"a: 1\nb: 2\nc: s3cr3t\x1b\nd: 1":              "control character",
	"a: 1\nb: 2\nc: s3cr3t\xe9\nd: 1":              "not UTF-8",
	"{\n\"a\": \"\\/\"\n\"s3cr3t\": 1\n}":          "not valid JSON",
	"{\n\"a\": 1,\n\"b\": [\"s3cr3t\"":             "ends too early",
	"\n\n{\"a\": " + nested(10001, "s3cr3t") + "}": "200 levels",
}

func TestErrorsGiveTheDocumentAndLineButNoValue(t *testing.T) {
	for text, reason := range broken {
		_, err := yamldoc.Read("# header\r\nfirst: 1\r\n---\r\n" + text + "\n---\nlast: 1\n")

		require.ErrorContains(t, err, "document 2 (line 6) cannot be read: ", text)
		require.ErrorContains(t, err, reason)
		assert.NotContains(t, err.Error(), "s3cr3t")
	}
}

func TestTextInAnotherEncodingIsRefused(t *testing.T) {
	for name, text := range map[string]string{
		"UTF-16LE":                "\xff\xfea\x00:\x00 \x001\x00\r\x00\n\x00",
		"UTF-16BE":                "\xfe\xff\x00{\x00}",
		"UTF-16LE without a mark": "a\x00:\x00 \x001\x00",
		"Latin-1":                 "a: caf\xe9",
	} {
		_, err := yamldoc.Read(text)
		assert.EqualError(t, err, "document 1 (line 1) cannot be read: it is not UTF-8 text; save the file as UTF-8", name)
	}
}

func TestErrorsNameWhatCopyingLeftBehind(t *testing.T) {
	for text, hint := range map[string]string{
		"```yaml\na: 1\n```":       "Markdown fence",
		"a:\n\tb: 1":               "not tabs",
		"a:\u00a01\nb: 2":          "no-break space",
		"// note\n{\n \"a\": 1\n}": "begin with #",
	} {
		_, err := yamldoc.Read(text)
		assert.ErrorContains(t, err, hint)
	}
}

func TestABrokenValueInAJSONStreamIsCounted(t *testing.T) {
	_, err := yamldoc.Read("{\"a\": 1}\n{\"a\": 2}\n{\"a\" 3}\n")

	require.ErrorContains(t, err, "document 3 (line 3)")
}

func nested(levels int, core string) string {
	return strings.Repeat("[", levels) + strconv.Quote(core) + strings.Repeat("]", levels)
}

func TestNestingEndsAtTwoHundredLevels(t *testing.T) {
	for name, build := range map[string]func(levels int) string{
		"JSON":  func(levels int) string { return nested(levels, "x") },
		"flow":  func(levels int) string { return "a: " + nested(levels-1, "x") },
		"block": func(levels int) string { return strings.Repeat("- ", levels) + "x" },
		"alias": func(levels int) string {
			return "- &a " + nested(100, "x") + "\n" + strings.Repeat("- ", levels-100) + "*a"
		},
	} {
		read(t, build(200))
		for _, levels := range []int{201, 20000} {
			_, err := yamldoc.Read(build(levels))
			require.ErrorContains(t, err, "more than 200 levels", name)
		}
	}
}

func TestSizeEndsAt64MiBWithAliasesExpanded(t *testing.T) {
	manyValues := "a0: &a0 []\n"
	for i := range 100 {
		manyValues += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	fortyMiB := "- &a " + strings.Repeat("x", 1<<20) + strings.Repeat("\n- *a", 39)
	read(t, fortyMiB)

	for _, text := range []string{manyValues, fortyMiB + "\n---\n" + fortyMiB, strings.Repeat("#", 64<<20+1)} {
		_, err := yamldoc.Read(text)
		require.ErrorContains(t, err, "64 MiB")
	}
}

func FuzzWhatIsReadIsWrittenBackExactly(f *testing.F) {
	for _, text := range readByKubectl {
		f.Add(text)
	}
	for text := range broken {
		f.Add(text[:min(len(text), 100)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		documents, err := yamldoc.Read(text)
		if err != nil {
			require.Regexp(t, `^document \d+ \(line \d+\) cannot be read: `, err.Error())
		}
		yamldoc.Flatten(documents)
		for _, document := range documents {
			assertReadsBack(t, document.Value)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	field := "  field%d:\n    description: |-\n      What the field is for,\n      in two lines.\n    type: string\n    enum: [a, b]\n    maxLength: 63\n"
	var document strings.Builder
	for i := range 500 {
		fmt.Fprintf(&document, field, i)
	}
	text := strings.Repeat("---\n"+head+"spec:\n"+document.String(), 30)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		read(b, text)
	}
}
