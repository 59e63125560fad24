// Package links finds the objects that do not fit together, though the server would take each:
// a selector that matches nothing, a port or a key that its target lacks, a misspelt name.
//
// [Gather] takes from each object the little that others can refer to, and its own links,
// by the marks of its schema (gather.go). An [Index] of all of those then answers for each
// link (names.go, selectors.go). It says nothing of a target that may just live elsewhere.
// [Follow] says where one link leads, for an editor (follow.go).
package links

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/schemas/augment"
	"github.com/weft/weft/schemas/objects"
)

// Facts are what links need of one object. They keep nothing of its tree.
type Facts struct {
	self  *target
	realm string
	// pods are those that it makes, or may make.
	pods  []*target
	links []link
	// found has what is wrong within the object.
	found diag.List
	// isCustom is set for what an operator may make pods for, and relabels for a role that lets pods change their labels.
	isCustom, relabels bool
}

// HasLinks reports whether [Index.Check] may have anything to say of the object.
func (f *Facts) HasLinks() bool { return f != nil && len(f.links)+len(f.found) > 0 }

// A target is an object, or the pods of one.
type target struct {
	objects.ID
	pos    diag.Position
	labels labels.Set
	// parts are its keys, or the names and numbers of its ports. Their sort is empty if they cannot be known.
	parts map[string]diag.Position
	sort  diag.Code
}

// A link leads to targets by a name, or else by a selector.
type link struct {
	at place
	// within is the field that is the reference or the selector: that of at, or an object around it.
	within string
	kinds  []augment.Target
	// namespace is empty if it can be any.
	namespace string
	name      string
	selector  labels.Requirements
	// loose is set for a selector whose mark does not say what it selects.
	loose bool
	// isReference is set for labels that stand for a name. Like one, they must nearly match.
	isReference bool
	parts       []part
}

// A part is a key or a port that a link needs. Its sort is the code for its absence.
type part struct {
	at   place
	sort diag.Code
	name string
}

// A place is a field that may get a finding.
type place struct {
	pos   diag.Position
	field string
}

func placeOf(n *document.Node) place { return place{n.Pos(), n.Path()} }

func (p place) finding(code diag.Code, about *target, message string) diag.Diagnostic {
	return diag.Diagnostic{Code: code, Pos: p.pos, Field: p.field, Message: message, Related: []diag.Related{{Message: "it is at", Pos: about.pos}}}
}

var pod = augment.Target{Kind: "Pod"}

// An Index holds the objects that links may lead to. The zero value is empty. It is for one goroutine.
type Index struct {
	groups   map[scope]*group
	custom   map[string]bool
	relabels bool
}

// A scope is a realm, a kind in any API group, and a namespace. The last two can be all.
type scope struct{ realm, kind, namespace string }

const all = "*"

// A group is the targets of one scope, with the indexes that have been needed.
type group struct {
	members []*target
	byName  map[string][]*target
	// unmatched has the selectors that were found to match none.
	unmatched map[string]bool
	// bySlip has each under its name without one letter.
	bySlip  map[string][]*target
	byLabel map[label][]*target
}

// Add makes an object a target. All must be added before any is checked.
func (x *Index) Add(f *Facts) {
	if f == nil {
		return
	}
	if x.groups == nil {
		x.groups, x.custom = map[scope]*group{}, map[string]bool{}
	}
	add := func(kind string, t *target) {
		for _, s := range []scope{{f.realm, kind, t.Namespace}, {f.realm, kind, all}, {f.realm, all, all}} {
			if x.groups[s] == nil {
				x.groups[s] = &group{unmatched: map[string]bool{}}
			}
			x.groups[s].members = append(x.groups[s].members, t)
		}
	}
	if f.self.Kind != pod.Kind {
		add(f.self.Kind, f.self)
	}
	for _, t := range f.pods {
		add(pod.Kind, t)
	}
	if x.relabels = x.relabels || f.relabels; f.isCustom {
		x.custom[f.self.Name] = true
	}
}

// within returns the groups that a link can reach. An object without a namespace can end up in any.
func (x *Index) within(realm, kind, namespace string) (groups []*group) {
	namespaces := []string{namespace, ""}
	if namespace == "" {
		namespaces = []string{all}
	}
	for _, realm := range slices.Compact([]string{realm, ""}) {
		for _, namespace := range namespaces {
			if g := x.groups[scope{realm, kind, namespace}]; g != nil {
				groups = append(groups, g)
			}
		}
	}
	return groups
}

// Check returns a warning for each broken link of an object.
func (x *Index) Check(f *Facts) diag.List {
	if f == nil {
		return nil
	}
	found := f.found
	for _, l := range f.links {
		if l.name != "" {
			found = append(found, x.checkName(f.realm, l)...)
		} else {
			found = append(found, x.checkSelector(f.realm, l)...)
		}
	}
	return found.AsWarnings()
}

// lacking reports the parts of a link that none of its targets has.
func lacking(l link, targets []*target, owner string) (found diag.List) {
	for _, p := range l.parts {
		if t := targets[0]; !slices.ContainsFunc(targets, func(t *target) bool { return t.sort != p.sort || has(t.parts, p.name) }) {
			found = append(found, lacks(p.at.finding(p.sort, t, ""), owner+t.String(), p.name, t.parts))
		}
	}
	return found
}

// lacks words the finding about a part that its owner does not have.
func lacks(d diag.Diagnostic, owner, name string, parts map[string]diag.Position) diag.Diagnostic {
	word := "key"
	if d.Code == diag.MissingPort {
		word = "port"
	}
	if len(parts) <= mostHinted {
		d.Fix = diag.ValueFix(name, suggest.Meant(name, slices.Sorted(maps.Keys(parts))))
	}
	d.Message = fmt.Sprintf("%s has no %s %q%s", owner, word, name, suggest.Offer(d.Fix.New))
	return d
}

// mostHinted keeps many broken links to one large object from each comparing all its keys.
const mostHinted = 200
