package switchover

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// lockFile is a dependency lock file. An edit keeps every byte outside the entry that it concerns.
type lockFile struct {
	text    []byte
	entries []lockEntry
}

type lockEntry struct {
	provider             address
	version, constraints string
	hashes               []string
	// start and end are the entry's place in its file's text.
	start, end int
}

// readLock returns an empty lock file if there is none.
func (r *Root) readLock(name string) (lockFile, error) {
	text, err := readText(r.path(name))
	if err != nil {
		return lockFile{}, err
	}
	return parseLock(text, name)
}

func parseLock(text []byte, name string) (lockFile, error) {
	file, diagnostics := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return lockFile{}, fmt.Errorf("%s is damaged. Restore it from version control: %w", name, diagnostics)
	}
	lock := lockFile{text: text}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		if block.Type == "provider" && len(block.Labels) == 1 {
			lock.entries = append(lock.entries, lockEntryIn(block))
		}
	}
	return lock, nil
}

func lockEntryIn(block *hclsyntax.Block) lockEntry {
	entry := lockEntry{provider: address(block.Labels[0]), start: block.Range().Start.Byte, end: block.Range().End.Byte}
	for name, attribute := range block.Body.Attributes {
		switch name {
		case "version":
			entry.version = constantIn(attribute.Expr)
		case "constraints":
			entry.constraints = constantIn(attribute.Expr)
		case "hashes":
			hashes, _ := hcl.ExprList(attribute.Expr)
			for _, hash := range hashes {
				entry.hashes = append(entry.hashes, constantIn(hash))
			}
		}
	}
	slices.Sort(entry.hashes)
	return entry
}

func (l lockFile) find(provider address) (lockEntry, bool) {
	index := slices.IndexFunc(l.entries, func(entry lockEntry) bool { return entry.provider == provider })
	if index < 0 {
		return lockEntry{}, false
	}
	return l.entries[index], true
}

// versionOf also looks under the other registry's host, since OpenTofu goes on from the versions in Terraform's lock file.
func (l lockFile) versionOf(provider address) string {
	if entry, found := l.find(provider); found {
		return entry.version
	}
	entry, _ := l.find(addressOf(provider.source(), terraformHost))
	return entry.version
}

// with returns the file with that entry, which replaces the provider's old one or is put in the order of the addresses.
func (l lockFile) with(entry lockEntry) (lockFile, error) {
	newline := "\n"
	if bytes.Contains(l.text, []byte("\r\n")) {
		newline = "\r\n"
	}
	block := strings.Join(entry.lines(), newline)
	if old, found := l.find(entry.provider); found {
		return l.spliced(old.start, old.end, block)
	}
	for _, next := range l.entries {
		if next.provider > entry.provider {
			return l.spliced(next.start, next.start, block+newline+newline)
		}
	}
	if len(l.text) > 0 {
		block = newline + block
	}
	return l.spliced(len(l.text), len(l.text), block+newline)
}

func (l lockFile) spliced(start, end int, text string) (lockFile, error) {
	return parseLock(slices.Concat(l.text[:start], []byte(text), l.text[end:]), lockFileName)
}

// selectsSame reports whether two files have the same providers, versions and hashes.
func (l lockFile) selectsSame(other lockFile) bool {
	for _, entry := range l.entries {
		theirs, _ := other.find(entry.provider)
		if entry.version != theirs.version || !slices.Equal(entry.hashes, theirs.hashes) {
			return false
		}
	}
	return len(l.entries) == len(other.entries)
}

// lines returns the entry as the CLI formats it.
func (e lockEntry) lines() []string {
	lines := []string{fmt.Sprintf("provider %q {", e.provider)}
	if e.constraints == "" {
		lines = append(lines, fmt.Sprintf("  version = %q", e.version))
	} else {
		lines = append(lines, fmt.Sprintf("  version     = %q", e.version), fmt.Sprintf("  constraints = %q", e.constraints))
	}
	if len(e.hashes) > 0 {
		lines = append(lines, "  hashes = [")
		for _, hash := range e.hashes {
			lines = append(lines, fmt.Sprintf("    %q,", hash))
		}
		lines = append(lines, "  ]")
	}
	return append(lines, "}")
}
