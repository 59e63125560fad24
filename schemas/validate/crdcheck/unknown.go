package crdcheck

import (
	"reflect"
	"strings"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

func unknownField(root *document.Node, path string) diag.Diagnostic {
	if n, rest := root.Locate(path); rest == "" && n != root {
		var names []string
		for name := range fieldsOf(goType(n.Parent())) {
			names = append(names, name)
		}
		return n.Unknown(names)
	}
	return root.ProblemAt(path, diag.UnknownField, "unknown field")
}

// goType returns the type that a node of a CRD is decoded into, or nil.
func goType(n *document.Node) reflect.Type {
	if n.Parent() == nil {
		return reflect.TypeFor[v1.CustomResourceDefinition]()
	}
	outer := goType(n.Parent())
	if outer != nil && (outer.Kind() == reflect.Slice || outer.Kind() == reflect.Map) {
		return outer.Elem()
	}
	for name, t := range fieldsOf(outer) {
		if name == n.Key() {
			if t.Kind() == reflect.Pointer {
				return t.Elem()
			}
			return t
		}
	}
	return nil
}

// fieldsOf yields the JSON names and the types of a struct's fields, in order.
func fieldsOf(t reflect.Type) func(yield func(string, reflect.Type) bool) {
	return func(yield func(string, reflect.Type) bool) {
		if t == nil || t.Kind() != reflect.Struct {
			return
		}
		for f := range t.Fields() {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && !yield(name, f.Type) {
				return
			}
		}
	}
}
