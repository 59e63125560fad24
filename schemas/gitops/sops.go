package gitops

import (
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

func isEncrypted(root *document.Node) bool { return root.Get("sops", "mac") != nil }

// IsSealed reports whether not even the object's kind can be read.
func (a Applied) IsSealed() bool { return a.sealed["apiVersion"] || a.sealed["kind"] }

// withoutSOPS drops the block, and the items that SOPS makes of the comments in a list.
func withoutSOPS(n *document.Node) *document.Node {
	if n.Parent().Parent() == nil && n.Key() == "sops" || strings.HasPrefix(n.Text(), "ENC[") && strings.HasSuffix(n.Text(), ",type:comment]") {
		return nil
	}
	return n
}

// unseal gives each value such as ENC[AES256_GCM,data:...,type:int] one of its type that passes as a name, a port, a count and base64.
func (a *Applied) unseal(n *document.Node) *document.Node {
	text := n.Text()
	if !strings.HasPrefix(text, "ENC[") || !strings.HasSuffix(text, "]") {
		return n
	}
	for at := n; at.Parent() != nil; at = at.Parent() {
		// The server moves a Secret's stringData into its data.
		if a.sealed[at.Path()] = at == n; a.Kind == "Secret" {
			a.sealed[strings.Replace(at.Path(), "stringData", "data", 1)] = at == n
		}
	}
	switch {
	case strings.HasSuffix(text, ",type:int]"), strings.HasSuffix(text, ",type:float]"):
		return document.NewInt(1)
	case strings.HasSuffix(text, ",type:bool]"):
		return document.NewBool(false)
	default:
		return document.NewString("aaaa")
	}
}

// isKnowable is false for a finding that an encrypted value may be the cause of.
func (a Applied) isKnowable(d diag.Diagnostic) bool {
	switch isSealed, holdsSealed := a.sealed[d.Field]; {
	case !holdsSealed || d.Code == diag.UnknownField || d.Code == diag.DuplicateKey:
		return true
	case isSealed:
		return false
	default:
		return d.Code == diag.WrongType
	}
}
