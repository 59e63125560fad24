package kustomize

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/suggest"
)

// warnOfTargets reports the targets that look mistaken, since kustomize passes over a patch that selects nothing.
func (p *plan) warnOfTargets() {
	for _, l := range p.layers {
		for i, patch := range l.Patches {
			if patch.Target == nil {
				continue
			}
			key, lacks, typed, meant := p.missed(l, *patch.Target)
			if key == "" {
				continue
			}
			field := fmt.Sprintf("patches[%d].target.%s", i, key)
			d := diag.Diagnostic{
				Severity: diag.Warning, Code: diag.HostFunction, Pos: l.pos(field), Field: field, Fix: diag.ValueFix(typed, meant),
				Message: fmt.Sprintf("the build has no %s, so the patch does nothing%s", lacks, suggest.Offer(meant)),
			}
			if l.given != nil && p.call.Refuse != nil {
				p.call.Refuse(p.routeTo(l.given, field), d)
			} else if p.call.Warn != nil {
				p.call.Warn(d)
			}
		}
	}
}

// missed returns the key of a target that no object answers to, or "". A kind that the build
// does not have is no mistake unless it is a slip, as overlays often share their patches.
func (p *plan) missed(l *layer, target types.Selector) (key, lacks, typed, meant string) {
	// Either may be a regular expression.
	isLiteral := func(text string) bool { return text != "" && regexp.QuoteMeta(text) == text }
	kinds, names := []string{"ConfigMap", "Secret"}, []string(nil) // Generators make these.
	for _, id := range p.identities {
		if kinds = append(kinds, id.Kind); target.Kind == "" || id.Kind == target.Kind {
			names = append(names, id.Name)
		}
	}
	hasName := slices.Contains(names, target.Name)
	for _, doc := range p.documents {
		// What a build drops has left no history, and may have had a prefix or a suffix.
		name := doc.Root.Get("metadata", "name").Text()
		hasName = hasName || name != "" && doc.Kind == cmp.Or(target.Kind, doc.Kind) && strings.Contains(target.Name, name) && !slices.Contains(names, name)
		kinds = append(kinds, doc.Kind)
	}
	if meant = suggest.Meant(target.Kind, kinds); meant != "" && isLiteral(target.Kind) {
		return "kind", target.Kind, target.Kind, meant
	}
	if hasName || len(names) == 0 || !isLiteral(target.Name) {
		return "", "", "", ""
	}
	// A component is written for many builds.
	if meant = suggest.Meant(target.Name, names); meant == "" && l.Kind == types.ComponentKind {
		return "", "", "", ""
	}
	return "name", fmt.Sprintf("%s called %q", cmp.Or(target.Kind, "object"), target.Name), target.Name, meant
}
