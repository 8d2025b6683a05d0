package manual

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

const repository = "../.."

var (
	fencedBlock  = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	markdownLink = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	headingLine  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
	summaryCell  = regexp.MustCompile("(?m)^\\| `([^`]+)` \\|")
)

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}

func findFiles(t *testing.T, patterns ...string) []string {
	t.Helper()
	var paths []string
	for _, pattern := range patterns {
		matches, err := filepath.Glob(filepath.Join(repository, pattern))
		require.NoError(t, err)
		require.NotEmpty(t, matches, pattern)
		paths = append(paths, matches...)
	}
	return paths
}

// readExamples returns the hcl blocks of the README and of each guide, by the page's name.
// A block in an unexpected language fails the test, so that no example goes unchecked by mistake.
func readExamples(t *testing.T) map[string][]string {
	t.Helper()
	examples := map[string][]string{}
	for _, path := range findFiles(t, "README.md", "docs/guides/*.md") {
		page := strings.TrimSuffix(filepath.Base(path), ".md")
		examples[page] = nil
		for _, block := range fencedBlock.FindAllStringSubmatch(readFile(t, path), -1) {
			language, text := block[1], block[2]
			require.Contains(t, []string{"hcl", "sh", "text"}, language, "%s has this block:\n%s", page, text)
			if language == "hcl" {
				examples[page] = append(examples[page], text)
			}
		}
	}
	return examples
}

func listAnchors(markdown string) []string {
	var anchors []string
	for _, heading := range headingLine.FindAllStringSubmatch(fencedBlock.ReplaceAllString(markdown, ""), -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestEveryLinkLeadsToAFileAndAHeading(t *testing.T) {
	for _, path := range findFiles(t, "*.md", "docs/architecture.md", "docs/performance.md", "docs/guides/*.md") {
		for _, link := range markdownLink.FindAllStringSubmatch(readFile(t, path), -1) {
			file, anchor := link[1], link[2]
			if strings.HasPrefix(file, "https://") {
				continue
			}
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			_, err := os.Stat(target)
			require.NoError(t, err, "%s links to %s", path, file)
			if anchor != "" {
				assert.Contains(t, listAnchors(readFile(t, target)), anchor, "%s links to %s", path, target)
			}
		}
	}
}

func TestTheReadmeListsEveryGuide(t *testing.T) {
	readme := readFile(t, repository, "README.md")
	for _, path := range findFiles(t, "docs/guides/*.md") {
		assert.Contains(t, readme, "](docs/guides/"+filepath.Base(path)+")")
	}
}

// collectStringLiterals adds the strings of the Go files under a folder, tests aside.
// A summary that continues with an object's name is added without its colon.
func collectStringLiterals(t *testing.T, folder string, literals map[string]bool) {
	t.Helper()
	require.NoError(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				text, err := strconv.Unquote(literal.Value)
				require.NoError(t, err)
				literals[strings.TrimSuffix(text, ": ")] = true
			}
		}
		return nil
	}))
}

func TestEverySummaryInTheTroubleshootingGuideIsInTheCode(t *testing.T) {
	literals := map[string]bool{}
	collectStringLiterals(t, filepath.Join(repository, "internal"), literals)
	collectStringLiterals(t, filepath.Join(repository, "tfprotov6"), literals)

	rows := summaryCell.FindAllStringSubmatch(readFile(t, repository, "docs/guides/troubleshooting.md"), -1)
	require.NotEmpty(t, rows)
	for _, row := range rows {
		assert.True(t, literals[row[1]], "no message has the summary %q", row[1])
	}
}
