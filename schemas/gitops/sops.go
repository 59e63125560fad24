package gitops

import (
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

func isEncrypted(root *document.Node) bool { return root.Get("sops", "mac") != nil }

// IsSealed reports whether not even the object's kind can be read.
func (a Applied) IsSealed() bool { return a.sealed["apiVersion"] || a.sealed["kind"] }

// unseal drops the sops block, and gives each value such as ENC[AES256_GCM,data:...,type:int] the zero of its type.
func (a *Applied) unseal(n *document.Node) *document.Node {
	text := n.Text()
	switch {
	case n.Parent().Parent() == nil && n.Key() == "sops":
		return nil
	case !strings.HasPrefix(text, "ENC[") || !strings.HasSuffix(text, "]"):
		return n
	case strings.HasSuffix(text, ",type:comment]"): // It was a comment in a list.
		return nil
	case a.sealed == nil:
		a.sealed = map[string]bool{}
	}
	for at := n; at.Parent() != nil; at = at.Parent() {
		a.sealed[at.Path()] = at == n
	}
	switch {
	case strings.HasSuffix(text, ",type:int]"), strings.HasSuffix(text, ",type:float]"):
		return document.NewInt(0)
	case strings.HasSuffix(text, ",type:bool]"):
		return document.NewBool(false)
	default:
		return document.NewString("")
	}
}

// isKnowable is false for a finding that an encrypted value may be the cause of.
func (a Applied) isKnowable(d diag.Diagnostic) bool {
	// The server reports a Secret's stringData as its data.
	if rest, ok := strings.CutPrefix(d.Field, "data["); ok && a.Kind == "Secret" && a.sealed[document.Route{}.Field("stringData").Field(strings.TrimSuffix(rest, "]")).String()] {
		return false
	}
	switch isSealed, holdsSealed := a.sealed[d.Field]; {
	case !holdsSealed || d.Code == diag.UnknownField || d.Code == diag.DuplicateKey:
		return true
	case isSealed:
		return false
	default:
		return d.Code == diag.WrongType
	}
}
