// Package gitops turns a manifest, as a repository holds it, into what Flux would send to the
// server: decrypted (sops.go) and with its variables filled in (variables.go). That is for
// checking only, and the values that cannot be known are not judged. release.go says what a HelmRelease asks of Helm.
package gitops

import (
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// An Applied is a manifest as it is sent. Its values keep their places in the file.
type Applied struct {
	*document.Document
	// Known has encrypted values as they are, where Document has made-up ones.
	Known *document.Document
	// sealed has the paths of encrypted values as true, and those of what holds them as false.
	sealed map[string]bool
	// unfilled and faults are the findings of substitution.
	unfilled, faults diag.List
	// retyped has the places of the texts that it has made something else.
	retyped []diag.Position
}

// Apply fills in variables only if there is at least one, as Flux does.
func Apply(doc *document.Document, variables map[string]string) Applied {
	a, isSealed := Applied{Document: doc}, isEncrypted(doc.Root)
	if isSealed {
		a.edit(withoutSOPS)
	}
	if len(variables) > 0 && !isExempt(doc.Root) {
		a.edit(func(n *document.Node) *document.Node { return a.fill(n, variables) })
	}
	if a.Known = a.Document; isSealed {
		a.sealed = map[string]bool{}
		a.edit(a.unseal)
	}
	return a
}

func (a *Applied) edit(change func(*document.Node) *document.Node) {
	doc := *a.Document
	doc.Root = doc.Root.Edited(change)
	doc.APIVersion, doc.Kind = doc.Root.Get("apiVersion").Text(), doc.Root.Get("kind").Text()
	a.Document = &doc
}

// Review returns the findings about the object that hold of the manifest, and adds its own.
func (a Applied) Review(found diag.List) diag.List {
	if len(a.sealed) > 0 {
		found = found.Filter(a.isKnowable)
	}
	return a.explain(found)
}
