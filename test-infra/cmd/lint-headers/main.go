// Command lint-headers refuses an `if` or `switch` header that has a side effect.
// A header may declare variables or set err. Anything else is easy to overlook there, and belongs on its own line.
//
// It checks the Go files below the current folder.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	findings, err := checkFolder(".")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	for _, position := range findings {
		fmt.Printf("%s: this header has a side effect. Move it to a line of its own.\n", position)
	}
	if len(findings) > 0 {
		os.Exit(1)
	}
}

func checkFolder(root string) ([]token.Position, error) {
	var findings []token.Position
	files := token.NewFileSet()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case filepath.Ext(path) != ".go":
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, statement := range findSideEffects(file) {
			findings = append(findings, files.Position(statement.Pos()))
		}
		return nil
	})
	return findings, err
}

func findSideEffects(file *ast.File) []ast.Stmt {
	var found []ast.Stmt
	for node := range ast.Preorder(file) {
		if header := headerOf(node); header != nil && hasSideEffect(header) {
			found = append(found, header)
		}
	}
	return found
}

func headerOf(node ast.Node) ast.Stmt {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init
	case *ast.SwitchStmt:
		return node.Init
	case *ast.TypeSwitchStmt:
		return node.Init
	}
	return nil
}

func hasSideEffect(header ast.Stmt) bool {
	assignment, isAssignment := header.(*ast.AssignStmt)
	if !isAssignment {
		return true
	}
	if assignment.Tok == token.DEFINE {
		return false
	}
	for _, target := range assignment.Lhs {
		name, isVariable := target.(*ast.Ident)
		if !isVariable || (name.Name != "err" && name.Name != "_") {
			return true
		}
	}
	return false
}
