package kustomize

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// fileSystem lays a source's files over the disk. A build reads only through CleanedAbs and ReadFile,
// and writes only to remove its clones.
type fileSystem struct {
	filesys.FileSystem
	// root is the absolute folder to build, or a Git address. Path is the same as the user wrote it.
	root, path string
	// visible begins the name of each file on disk that may be read.
	visible string
	// allowOutside is as in Source.
	allowOutside bool
	laid         map[string]string
	folders      map[string]bool
	// served holds each file that was read, for a failure to be explained.
	served map[string]string
}

func newFileSystem(source Source) (*fileSystem, error) {
	f := &fileSystem{
		FileSystem: filesys.MakeFsOnDisk(), root: source.Path, path: source.Path, allowOutside: source.AllowOutside,
		laid: map[string]string{}, folders: map[string]bool{}, served: map[string]string{},
	}
	if isRepository(source.Path) {
		if len(source.Files) > 0 {
			return nil, problem.New(invalid, "files cannot be laid over the remote path %s. "+
				"Remove path, and list the address under resources in the kustomization.yaml of files.", withoutCredentials(source.Path))
		}
		return f, nil
	}
	if source.Path == "" {
		// Remote bases are cloned to folders that are named so.
		f.root, f.visible = "/files", filepath.Join(resolve(os.TempDir()), "kustomize-")
	}
	root, err := filepath.Abs(f.root)
	if err != nil {
		return nil, err
	}
	f.root = resolve(root)
	for _, name := range slices.Sorted(maps.Keys(source.Files)) {
		if leaves := source.Path == "" && !filepath.IsLocal(name); leaves || filepath.IsAbs(name) {
			return nil, problem.New(invalid, `files has the key %q. Write a name relative to the kustomization, such as "base/web.yaml". `+
				"It may lead out of that folder only if path is set.", name)
		}
		f.lay(filepath.Join(f.root, name), source.Files[name])
	}
	return f, nil
}

// resolve follows the links in as much of an absolute path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if path == filepath.Dir(path) {
		return path
	}
	return inResolvedFolder(path)
}

func inResolvedFolder(path string) string {
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

func (f *fileSystem) lay(path, text string) {
	path = inResolvedFolder(path)
	f.laid[path] = text
	for folder := filepath.Dir(path); !f.folders[folder]; folder = filepath.Dir(folder) {
		f.folders[folder] = true
	}
}

// CleanedAbs splits a path into its real folder and its file, which is "" if it names the folder.
func (f *fileSystem) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	file := inResolvedFolder(path)
	if _, isLaid := f.laid[file]; isLaid {
		return filesys.ConfirmedDir(filepath.Dir(file)), filepath.Base(file), nil
	}
	if folder := resolve(path); f.folders[folder] {
		return filesys.ConfirmedDir(folder), "", nil
	}
	if !strings.HasPrefix(file, f.visible) {
		return "", "", fs.ErrNotExist
	}
	return f.FileSystem.CleanedAbs(path)
}

// ReadFile takes a path that CleanedAbs has found.
func (f *fileSystem) ReadFile(path string) ([]byte, error) {
	text, isLaid := f.laid[path]
	if !isLaid {
		content, err := f.FileSystem.ReadFile(path)
		if err != nil {
			return nil, err
		}
		text = string(content)
	}
	f.served[path] = text
	return []byte(text), nil
}

// kustomizationsIn returns the paths of a folder's kustomization files, of which it should have one.
func (f *fileSystem) kustomizationsIn(folder string) []string {
	var found []string
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		path := filepath.Join(folder, name)
		if f.isFile(path) {
			found = append(found, path)
		}
	}
	return found
}

func (f *fileSystem) isFile(path string) bool {
	_, file, err := f.CleanedAbs(path)
	return err == nil && file != ""
}

// markAsLocal puts "./" before an entry of a kustomization that has been read, and returns the new entry. It is for a file
// whose name reads as a Git address: Kustomize tries the file first, but would run git if that fails for any reason.
func (f *fileSystem) markAsLocal(kustomization, entry string) string {
	folder, file, _ := f.CleanedAbs(kustomization)
	wholeEntry := regexp.MustCompile(`([\s\[,"'])(` + regexp.QuoteMeta(entry) + `)`)
	text, _ := f.ReadFile(folder.Join(file))
	marked := wholeEntry.ReplaceAllString(string(text), "$1./$2")
	if !strings.Contains(marked, "./"+entry) {
		// The entry is written with escapes, and stays an address.
		return entry
	}
	f.lay(folder.Join(file), marked)
	return "./" + entry
}

// name returns a path as the user would write it.
func (f *fileSystem) name(path string) string {
	relative, err := filepath.Rel(f.root, path)
	if err != nil {
		return withoutCredentials(path)
	}
	return filepath.ToSlash(filepath.Join(f.path, relative))
}
