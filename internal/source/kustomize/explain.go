package kustomize

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/yamldoc"
)

// The summaries of this package's errors.
const (
	invalid   = "The kustomization cannot be built"
	noPlugins = "The kustomization needs a plugin"
)

// panicked is a panic of the library, as an error.
type panicked struct{ cause any }

func (p panicked) Error() string { return fmt.Sprint("Kustomize failed on its input: ", p.cause) }

// explain words a failed build of a folder. The library flattens its errors to text,
// so only their wording tells in which base and file it was.
func explain(err error, files *fileSystem, folder string) error {
	message := strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n").Replace(err.Error())
	bases := regexp.MustCompile(`(?:recursed accumulation of|make target for|recursed merging from) path '([^']*)': `)
	for _, base := range bases.FindAllStringSubmatch(message, -1) {
		folder = base[1]
	}
	message = lastPart(bases, message)
	name := files.name(folder)
	if found := files.kustomizationsIn(folder); len(found) > 0 {
		name = files.name(found[0])
	}
	if patch := regexp.MustCompile(`unable to parse SM or JSON patch from \[path: "([^"]*)"\]`).FindStringSubmatch(message); patch != nil {
		path := filepath.Join(folder, patch[1])
		return malformed("it is neither an object with apiVersion, kind and metadata.name nor a list of JSON patch operations", files, files.name(path), files.served[path])
	}
	loading := regexp.MustCompile(`(?s)(?:accumulating|merging) resources from '([^']*)': (.*)`).FindStringSubmatch(message)
	if loading == nil {
		return failed(files, name, message)
	}
	if (reference{target: loading[1], role: objects}).isRemote() {
		return problem.New("A remote part cannot be fetched", "%s names %s, which cannot be loaded: %s.\n\nCheck the address and the access to it. A repository also needs the git program.",
			name, withoutCredentials(loading[1]), cause(strings.Replace(loading[2], "URL is a git repository': ", "", 1), files))
	}
	// What follows is about the attempt to take the file for a folder.
	reason, _, _ := strings.Cut(loading[2], "': must build at directory")
	path := filepath.Join(folder, loading[1])
	return malformed(reason, files, files.name(path), files.served[path])
}

func lastPart(separator *regexp.Regexp, text string) string {
	parts := separator.Split(text, -1)
	return parts[len(parts)-1]
}

// malformed words the library's refusal of one file. Package yamldoc says more of bad syntax, and quotes nothing.
func malformed(message string, files *fileSystem, name, text string) error {
	if _, syntax := yamldoc.Read(text); syntax != nil {
		return problem.New(invalid, "%s: %v.", name, syntax)
	}
	return failed(files, name, message)
}

func failed(files *fileSystem, name, message string) error {
	return problem.New(invalid, "%s: %s.\n\nCorrect that file, or the one that it names.", name, cause(message, files))
}

// cause returns the library's message without its wrappers, and without the content that it quotes.
func cause(message string, files *fileSystem) string {
	for _, rewrite := range [][2]string{
		{"(?s)^.*trouble configuring builtin \\w+ with config: `.*\n`: ", ""},
		{`(?s)merging from generator .*?\}: id `, "id "},
		{`resid\.ResId\{Gvk:resid\.Gvk\{.*?Kind:"(\w+)".*?\}, Name:"([^"]*)".*?\}`, "$1 $2"},
		{`(?s)literal sources \[.*\]: invalid literal source.*`, "a generator's literal is not of the form key=value"},
		{`(?s)line \[[\d ]*\] has invalid utf8.*`, "it is not UTF-8 text; save the file as UTF-8"},
		{`(?s)\[patch: .*`, "an inline patch"},
		{`^(accumulating (resources|components): |accumulateDirectory: "|loader\.New "|invalid Kustomization: |json: )+`, ""},
		{"configmap (\\S+) illegally repeats the key `([^`]*)`", "the generator $1 repeats the key $2"},
		{`Go struct field Kustomization\.`, ""},
		{`\.?\[noNs\]|\.\[noGrp\]`, ""},
		// From here on a message dumps an object, a value or a node.
		{"(?s)( in object| in yaml|:? ?node contents|:? ?(\\{|`|map\\[)).*", ""},
	} {
		message = regexp.MustCompile(rewrite[0]).ReplaceAllString(message, rewrite[1])
	}
	message = withoutCredentials(apierror.Scrub(message, secretsIn(files.served)...))
	if filepath.IsAbs(files.root) {
		message = strings.ReplaceAll(message, files.root, files.name(files.root))
	}
	return strings.TrimRight(strings.Join(strings.Fields(message), " "), `.:`)
}

// withoutCredentials takes the user, the password and any token out of each address in a text.
func withoutCredentials(text string) string {
	text = regexp.MustCompile(`(?i)(https?://)[^/\s]*@`).ReplaceAllString(text, "$1")
	return regexp.MustCompile(`([?&])([\w-]+)=[^&\s'"]*`).ReplaceAllStringFunc(text, func(parameter string) string {
		name, _, _ := strings.Cut(parameter, "=")
		if name[1:] == "ref" || name[1:] == "version" {
			return parameter
		}
		return name + "=(hidden)"
	})
}
