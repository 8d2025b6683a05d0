package switchover

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// edits changes files so that all of it can be undone. Nothing is deleted before the end: it is moved aside.
type edits struct {
	// workFolder is in the root, so that a rename reaches it.
	workFolder string
	names      int
	undoSteps  []func() error
	// setAside is what could not be moved into workFolder.
	setAside []string
}

// edit runs work, and takes its changes back if it fails.
func (r *Root) edit(work func(*edits) error) error {
	workFolder, err := os.MkdirTemp(r.folder, ".kubemorph-work-")
	if err != nil {
		return err
	}
	e := &edits{workFolder: workFolder}
	workErr := work(e)
	if workErr != nil {
		if err := e.undo(); err != nil {
			return fmt.Errorf("%w\nThe earlier files could not all be put back, and are in %s: %w", workErr, workFolder, err)
		}
	}
	for _, path := range append(e.setAside, workFolder) {
		if err := os.RemoveAll(path); err != nil {
			r.say("Warning: delete %s yourself: %v", path, err)
		}
	}
	return workErr
}

func (e *edits) undo() error {
	var failures []error
	for _, step := range slices.Backward(e.undoSteps) {
		failures = append(failures, step())
	}
	e.undoSteps = nil
	return errors.Join(failures...)
}

// newPath returns an unused path in the work folder.
func (e *edits) newPath() string {
	e.names++
	return filepath.Join(e.workFolder, strconv.Itoa(e.names))
}

// remove does not follow a link, which may lead into a shared plugin cache.
func (e *edits) remove(path string) error {
	if !exists(path) {
		return nil
	}
	aside := e.newPath()
	if os.Rename(path, aside) != nil {
		// TF_DATA_DIR may be on another file system.
		aside = path + "." + filepath.Base(e.workFolder) + filepath.Base(aside)
		if err := os.Rename(path, aside); err != nil {
			return err
		}
		e.setAside = append(e.setAside, aside)
	}
	e.undoSteps = append(e.undoSteps, func() error { return os.Rename(aside, path) })
	return nil
}

// replace removes what is at path, and lets create make something new there.
func (e *edits) replace(path string, create func() error) error {
	if err := errors.Join(e.remove(path), e.makeFolder(filepath.Dir(path))); err != nil {
		return err
	}
	e.undoSteps = append(e.undoSteps, func() error { return os.RemoveAll(path) })
	return create()
}

func (e *edits) makeFolder(path string) error {
	if exists(path) {
		return nil
	}
	return e.replace(path, func() error { return os.Mkdir(path, 0o755) })
}

func (e *edits) move(from, to string) error {
	if err := e.replace(to, func() error { return os.Rename(from, to) }); err != nil {
		return err
	}
	e.undoSteps = append(e.undoSteps, func() error { return os.Rename(to, from) })
	return nil
}

func (e *edits) write(path string, text []byte) error {
	staged := e.newPath()
	if err := os.WriteFile(staged, text, 0o644); err != nil {
		return err
	}
	return e.replace(path, func() error { return os.Rename(staged, path) })
}

// link makes path show a folder, as the CLI does for a provider from a local mirror. Where links are not allowed, it copies.
func (e *edits) link(folder, path string) error {
	return e.replace(path, func() error {
		parent, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			return err
		}
		// A relative link outlasts a move of the root.
		target, err := filepath.Rel(parent, folder)
		if err == nil && os.Symlink(target, path) == nil {
			return nil
		}
		return copyTree(folder, path)
	})
}

// copyTree copies a file or a folder, and follows links.
func copyTree(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		source, err := os.Open(from)
		if err != nil {
			return err
		}
		defer source.Close()
		return writeFrom(source, to, info.Mode().Perm())
	}
	entries, err := os.ReadDir(from)
	if err := errors.Join(err, os.MkdirAll(to, 0o755)); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := copyTree(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// writeFrom makes a new file, and its folder.
func writeFrom(source io.Reader, path string, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Close())
}

// removeEmptyFolders removes a folder and then its parents, up to but without top, for as long as they are empty.
func removeEmptyFolders(folder, top string) {
	for folder != top {
		info, err := os.Lstat(folder)
		if err == nil && (!info.IsDir() || os.Remove(folder) != nil) {
			return
		}
		folder = filepath.Dir(folder)
	}
}
