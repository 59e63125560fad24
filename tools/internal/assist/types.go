package assist

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/version"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/registry"
	"github.com/weft/weft/tools/internal/render/describe"
)

// mostDescribed bounds the kinds that are decoded only for their descriptions.
const mostDescribed = 25

// types offers the kinds or the apiVersions that go with what the resource has of the other.
func (c completer) types(p *place) []Choice {
	given, isKind := p.holder.id, p.step.Key == "kind"
	ids := slices.DeleteFunc(c.known.List(), func(id registry.ID) bool {
		if isKind {
			return given.APIVersion != "" && id.APIVersion != given.APIVersion
		}
		return given.Kind != "" && id.Kind != given.Kind
	})
	if isKind {
		// Each kind comes once, in its most stable version.
		slices.SortFunc(ids, func(a, b registry.ID) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), compareVersions(a, b)) })
		ids = slices.CompactFunc(ids, registry.ID.SameKind)
	} else {
		slices.SortFunc(ids, compareVersions)
		ids = slices.CompactFunc(ids, func(a, b registry.ID) bool { return a.APIVersion == b.APIVersion })
	}
	choices := make([]Choice, len(ids))
	for i, id := range ids {
		choice := &choices[i]
		if isKind {
			*choice = c.choice(Kind, document.NewString(id.Kind))
			if choice.Detail = id.APIVersion; given.APIVersion == "" {
				choice.Also = []Edit{c.supply(p, id.APIVersion)}
			}
		} else {
			*choice = c.choice(Value, document.NewString(id.APIVersion))
		}
		if len(ids) > mostDescribed || !isKind && given.Kind == "" {
			continue
		}
		if kind, _ := c.known.Kind(id); kind != nil { // The verdict has the error.
			choice.Docs, choice.Deprecated = describe.At(kind, c.known.Augments().Root(kind)).Markdown(), kind.Deprecated
		}
	}
	return choices
}

// compareVersions orders by group, and then the most stable first.
func compareVersions(a, b registry.ID) int {
	if order := cmp.Compare(schemas.Group(a.APIVersion), schemas.Group(b.APIVersion)); order != 0 {
		return order
	}
	return version.CompareKubeAwareVersionStrings(schemas.Version(b.APIVersion), schemas.Version(a.APIVersion))
}

// supply returns the edit that fills in an empty apiVersion, or else puts one before the kind.
func (c completer) supply(kind *place, apiVersion string) Edit {
	value := c.written(document.NewString(apiVersion), "")
	text := c.written(document.NewString("apiVersion"), "") + ": " + value
	for _, e := range kind.entry.holder.entries {
		if e.role == field && c.unquoted(e.key) == "apiVersion" {
			if !e.value.isEmpty() {
				return Edit{c.span(e.value), value}
			}
			return Edit{c.span(token{e.key.start, e.key.end + strings.IndexByte(c.text[e.key.end:], ':') + 1}), text}
		}
	}
	before := c.span(token{kind.entry.key.start, kind.entry.key.start})
	if kind.entry.holder.bracket != 0 {
		return Edit{before, text + ", "}
	}
	return Edit{before, text + c.newline + strings.Repeat(" ", kind.entry.indent)}
}
