package wait

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
)

// expressionReferences are the fields and strings that a CEL expression refers to.
type expressionReferences struct {
	// paths are the object's fields that it reads, as far as they are spelled out.
	paths []morph.Path
	// words are the expression's strings and the fields that it tests with has(), unless ! or != rules them out.
	words []string
}

// typeNames are CEL's own identifiers, less "type", which is a key of a Secret and of an Event.
var typeNames = []string{"bool", "bytes", "double", "int", "list", "map", "null_type", "optional_type", "string", "uint"}

// scope is what surrounds a part of an expression.
type scope struct {
	// bound are the identifiers that are no key of the object.
	bound   []string
	negated bool
}

func findReferences(e ast.Expr) expressionReferences {
	var m expressionReferences
	m.visitExpressions(scope{bound: typeNames}, e)
	return m
}

func (m *expressionReferences) visitExpressions(in scope, expressions ...ast.Expr) {
	for _, e := range expressions {
		if word, ok := wordOf(e); ok && !in.negated {
			m.words = append(m.words, word)
		}
		path := pathOf(e, in.bound)
		if path == nil {
			m.visitParts(in, e)
		} else if !slices.ContainsFunc(m.paths, func(known morph.Path) bool { return slices.Equal(known, path) }) {
			m.paths = append(m.paths, path)
		}
	}
}

func (m *expressionReferences) visitParts(in scope, e ast.Expr) {
	switch e.Kind() {
	case ast.SelectKind:
		m.visitExpressions(in, e.AsSelect().Operand())
	case ast.ListKind:
		m.visitExpressions(in, e.AsList().Elements()...)
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			m.visitExpressions(in, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
		}
	case ast.CallKind:
		m.visitCall(in, e.AsCall())
	case ast.ComprehensionKind:
		loop := e.AsComprehension()
		m.visitExpressions(in, loop.IterRange(), loop.AccuInit())
		in.bound = append(slices.Clip(in.bound), loop.IterVar(), loop.AccuVar())
		m.visitExpressions(in, loop.LoopStep(), loop.Result())
	}
}

func (m *expressionReferences) visitCall(in scope, call ast.CallExpr) {
	if name := call.FunctionName(); name == operators.LogicalNot || name == operators.NotEquals {
		in.negated = !in.negated
	}
	// The target of optional.of() is a namespace.
	if call.IsMemberFunction() && call.Target().AsIdent() != "optional" {
		m.visitExpressions(in, call.Target())
	}
	m.visitExpressions(in, call.Args()...)
}

func wordOf(e ast.Expr) (string, bool) {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().FieldName(), e.AsSelect().IsTestOnly()
	}
	word, ok := e.AsLiteral().(types.String)
	return string(word), ok
}

// pathOf returns the field that an expression is, or nil if it is anything else.
func pathOf(e ast.Expr, bound []string) morph.Path {
	switch e.Kind() {
	case ast.IdentKind:
		if !slices.Contains(bound, e.AsIdent()) {
			return morph.Path{}.Field(e.AsIdent())
		}
	case ast.SelectKind:
		if parent := pathOf(e.AsSelect().Operand(), bound); parent != nil {
			return parent.Field(e.AsSelect().FieldName())
		}
	case ast.CallKind:
		if call := e.AsCall(); slices.Contains([]string{operators.Index, operators.OptIndex, operators.OptSelect}, call.FunctionName()) {
			return appendIndex(pathOf(call.Args()[0], bound), call.Args()[1])
		}
	}
	return nil
}

func appendIndex(parent morph.Path, index ast.Expr) morph.Path {
	if key, ok := index.AsLiteral().(types.String); ok && parent != nil {
		return parent.Field(string(key))
	}
	if position, ok := index.AsLiteral().(types.Int); ok && parent != nil && position >= 0 {
		return parent.Item(int(position))
	}
	return nil
}
