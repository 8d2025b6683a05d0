package main

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

// noticesOf returns the licence notices of Go itself and of each module that is linked into a binary.
func noticesOf(binary string) ([]byte, error) {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	list := exec.Command("go", "list", "-m", "-f", "{{.Path}} {{.Version}}\t{{.Dir}}")
	for _, module := range info.Deps {
		list.Args = append(list.Args, module.Path)
	}
	modules, err := list.Output()
	if err != nil {
		return nil, err
	}
	var all bytes.Buffer
	for line := range strings.Lines(info.GoVersion + "\t" + string(root) + string(modules)) {
		title, folder, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if err := addNotices(&all, title, os.DirFS(folder)); err != nil {
			return nil, err
		}
	}
	return all.Bytes(), nil
}

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|notice|copying|patents)([-._].*)?$`)

// addNotices writes those at the top of one module. A module without any may not be shipped.
func addNotices(all *bytes.Buffer, title string, module fs.FS) error {
	entries, err := fs.ReadDir(module, ".")
	if err != nil {
		return err
	}
	before := all.Len()
	for _, entry := range entries {
		if entry.IsDir() || !noticeName.MatchString(entry.Name()) || strings.HasSuffix(entry.Name(), ".go") {
			continue
		}
		text, err := fs.ReadFile(module, entry.Name())
		if err != nil {
			return err
		}
		fmt.Fprintf(all, "==== %s: %s\n\n%s\n", title, entry.Name(), text)
	}
	if all.Len() == before {
		return fmt.Errorf("%s has no licence file: find its terms, or link another module", title)
	}
	return nil
}
