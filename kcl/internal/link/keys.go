package link

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/lazy"
)

// Keys describes how the files of a program write keys that begin with an underscore.
type Keys struct {
	// bare has the places where each name is a key or an attribute without quotes.
	bare map[string][]site
	// declared has the bare attributes, fields the quoted ones, and chartValues those of a chart's types.
	declared, fields, chartValues set
	// selected has the names that are read from an object, copied those that are read only
	// for a key of the same name, and inSchemas those that a schema's body reads.
	selected, copied, inSchemas set
	// prefixes are the words of strings that a key could begin with.
	prefixes set
	// decodes means that text may be parsed into keys.
	decodes bool
}

// A Place is an offset in one of the sources.
type Place struct{ Source, Offset int }

// A site is a key of a literal or of an assignment, or an attribute of a schema.
type site struct {
	Place
	// token is the index of the name.
	token int
	// entry is nil for an attribute, and schema for a key.
	entry  *Part
	schema *statement
	// readNearby means that a later entry of its literal names it, and copies that its own value selects it.
	readNearby, copies bool
}

// isAssigned reports whether s is as in a._b = c.
func (s site) isAssigned() bool { return s.entry != nil && s.entry.Kind == Statement }

// setsField reports whether s may be set on an instance, whose marks are made by then.
func (k *Keys) setsField(s site) bool {
	return s.isAssigned() && k.fields[s.entry.tokens.at(s.token).text]
}

var (
	interpolation = lazy.Regexp(`\$\{[^}]*\}`)
	hiddenWord    = lazy.Regexp(`^_[\pL\pN_]*|\b_[\pL\pN_]+`)
)

func (t token) hidden() bool {
	return (t.kind == name || t.kind == text) && strings.HasPrefix(t.text, "_")
}

// ReadKeys takes the text of every file of a program.
func ReadKeys(sources []string) *Keys {
	k := &Keys{
		bare: map[string][]site{}, declared: set{}, fields: set{}, chartValues: set{},
		selected: set{}, copied: set{}, inSchemas: set{}, prefixes: set{},
	}
	for i, src := range sources {
		k.add(i, parse(src))
	}
	for name := range k.fields {
		k.bare[name] = slices.DeleteFunc(k.bare[name], k.setsField)
	}
	return k
}

func (k *Keys) add(source int, tree *syntaxTree) {
	sites, defining := tree.sites(), map[int]bool{}
	for n, s := range sites {
		defining[s.token] = true
		if s.entry == nil {
			continue
		}
		entry := s.entry.tokens
		for i := s.token + 1; i < entry.to; i++ {
			if t := entry.at(i); t.text == entry.at(s.token).text && entry.at(i-1).is(".") {
				defining[i], sites[n].copies, k.copied[t.text] = true, true, true
			}
		}
	}
	uses, isChart := map[string][]int{}, false
	for _, s := range tree.statements {
		isChart = isChart || s.path == "knit.helm"
		for i := s.from; i < s.to; i++ {
			switch t := s.at(i); {
			case t.kind == text || t.kind == escaped:
				for _, word := range hiddenWord().FindAllString(interpolation().ReplaceAllString(t.text, "."), -1) {
					k.prefixes[word] = true
				}
				if t.hidden() && !defining[i] {
					k.selected[t.text] = true
				}
			case t.named("decode") && !s.at(i-2).named("base64"), t.named("decode_all"):
				k.decodes = true
			case !t.hidden() || defining[i]:
			case !s.isRoot(i):
				k.selected[t.text] = true
			default:
				uses[t.text] = append(uses[t.text], i)
				k.inSchemas[t.text] = k.inSchemas[t.text] || s.kind == typeDef
			}
		}
	}
	for _, s := range sites {
		t := tree.statements[0].tokens[s.token]
		if t.kind != name {
			k.fields[t.text] = k.fields[t.text] || s.schema != nil
			k.chartValues[t.text] = k.chartValues[t.text] || isChart && s.schema != nil
			continue
		}
		if s.entry == nil {
			k.declared[t.text] = true
		} else if later, _ := slices.BinarySearch(uses[t.text], s.entry.tokens.to); later < len(uses[t.text]) && !s.isAssigned() {
			s.readNearby = uses[t.text][later] < s.entry.holder.to
		}
		s.Place = Place{source, t.start}
		k.bare[t.text] = append(k.bare[t.text], s)
	}
}

// sites returns the keys and attributes that begin with an underscore, quoted or not.
func (t *syntaxTree) sites() (all []site) {
	for _, p := range t.outline().Parts {
		for n := range p.Keys {
			i := p.tokens.from + 2*n
			assigned := p.Kind == Statement && n > 0 && p.tokens.at(i+1).is("=")
			if p.tokens.at(i).hidden() && (assigned || p.Kind == Field && !p.isComputed()) {
				all = append(all, site{token: i, entry: p})
			}
		}
	}
	for _, s := range t.statements {
		for _, line := range s.body() {
			line = line.unguarded()
			next := line.at(line.from + 1)
			if line.at(line.from).hidden() && (next.is("=") || next.is(":") || next.is("?")) {
				all = append(all, site{token: line.from, schema: s})
			}
		}
	}
	return all
}

// isComputed reports whether the key of a field is an expression, as in a comprehension.
func (p *Part) isComputed() bool {
	for outer := p; outer != nil; outer = outer.Parent {
		if outer.loops[p.Keys[0]] && p.tokens.at(p.tokens.from).kind == name {
			return true
		}
	}
	return p.loops != nil
}

// body returns the lines of a schema or a mixin between its header and its checks.
func (s *statement) body() []span {
	header := slices.IndexFunc(s.lines, func(l span) bool { return l.at(l.from).named("schema") || l.at(l.from).named("mixin") })
	if s.kind != typeDef || header < 0 {
		return nil
	}
	lines := s.lines[header+1:]
	if checks := slices.IndexFunc(lines, span.opensChecks); checks >= 0 {
		return lines[:checks]
	}
	return lines
}

// Bare returns the first place where name is a key or an attribute without quotes, if it is anywhere.
func (k *Keys) Bare(name string) (Place, bool) {
	if sites := k.bare[name]; len(sites) > 0 {
		return sites[0].Place, true
	}
	return Place{}, false
}

// FromText reports whether the program may also make a key called name from a string of its own.
func (k *Keys) FromText(name string) bool {
	for end := range len(name) {
		if k.prefixes[name[:end+1]] {
			return true
		}
	}
	return k.decodes
}

// IsChartValue reports whether the types of a chart declare name.
func (k *Keys) IsChartValue(name string) bool { return k.chartValues[name] }

// Unread returns the places where name is bare, and nothing seems to read it.
func (k *Keys) Unread(name string) (places []Place) {
	if k.selected[name] || k.declared[name] && k.inSchemas[name] {
		return nil
	}
	for _, s := range k.bare[name] {
		if !s.readNearby && (s.copies || !k.copied[name]) {
			places = append(places, s.Place)
		}
	}
	return places
}
