package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/kcl/internal/link"
)

const (
	checkFailed = "Check failed on the condition"
	maxCallers  = 5
)

// These match the runtime's messages.
var (
	// Generated checks begin with the path from their schema.
	ofField  = lazy.Regexp(`(?s)^([\w$][\w$./\[\]*-]*): (.+)`)
	required = lazy.Regexp(`^attribute '(.+)' of (\S+) is required`)
	unknown  = lazy.Regexp(`does not contain attribute (.+)|No attribute named '(.+?)'|^(\S+): No such member`)
	// A union's report names each of its schemas, and does not match.
	notMember = lazy.Regexp(`^expect [^|\n]*\nSchema \S*?(\w+) does not contain attribute (.+)|^No attribute named '(.+)' in the schema '(\w+)'`)
	notSchema = lazy.Regexp(`^expect \S*?\b([A-Z]\w*)[\]}]*, got `)
	mistyped  = lazy.Regexp(`^expect (.*?), got `)
)

// A failure is what can be learnt of a failed run without looking at its literals.
type failure struct {
	*Program
	// raw is the message as the runtime gave it.
	raw string
	// innermost is where it failed, as far as is known.
	innermost place
	// callers are the user's lines, innermost first.
	callers []place
	// chain has the attributes that were being checked, outermost first. A lambda
	// on the stack makes the runtime lose the last ones.
	chain []string
	// stale means that the innermost line is in a schema or a library, but is not that of the refused attribute.
	stale bool
	// involved are all files that the runtime has named.
	involved []*Source
}

// trace puts together the report with a backtrace and the one without.
func (p *Program) trace(d diagnostic) *failure {
	f := &failure{Program: p, raw: d.last().message}
	labels := d.labels
	if raw, ok := p.Rerun(nil, ""); ok && f.isIn(raw) {
		labels = parse(raw)[0].labels
	}
	var stack []place
	for i, l := range slices.Concat(labels[len(labels)-1:], labels[:len(labels)-1], d.frames) {
		source := p.Sources[l.path]
		if source == nil {
			continue
		}
		at := place{source, l.line, 0}
		if i > 0 && i < len(labels) {
			// This is a failed instance. Unless it is written out, the place is whatever ran last.
			if at.column = l.column; source.instanceAt(at) == nil {
				if at.column = 0; source.outline().Attributes[l.line].Name == "" {
					continue
				}
			}
		}
		if n := len(stack); n == 0 || stack[n-1].source != source || stack[n-1].line != l.line {
			stack = append(stack, at)
		} else if at.column > 0 {
			stack[n-1] = at
		}
	}
	if len(stack) == 0 {
		stack = []place{{p.Sources[d.labels[0].path], d.labels[0].line, 0}}
	}
	f.innermost = stack[0]
	for i, at := range stack {
		f.involved = append(f.involved, at.source)
		switch a := at.source.outline().Attributes[at.line]; {
		case a.Name != "" && len(f.callers) == 0 && (i > 0 || f.fits(a)):
			f.chain = slices.Insert(f.chain, 0, a.Name)
		case a.Name != "", at.source.Library:
			f.stale = f.stale || i == 0
		case i == 0 && len(stack) > 1 && strings.HasPrefix(f.raw, checkFailed) && at.column == 0 && !f.onStack(d, at):
			// The user's own check is not what is wrong.
		default:
			f.callers = append(f.callers, at)
		}
	}
	return f
}

// fits reports whether the message can be about an attribute. Its line may
// only be the last that ran, as in an earlier item of the list that is refused.
func (f *failure) fits(a link.Attribute) bool {
	if schema, _ := f.strayKey(); schema != "" && !mistyped().MatchString(f.raw) {
		return slices.Contains(a.Words, schema)
	}
	m := mistyped().FindStringSubmatch(f.raw)
	return m == nil || slices.ContainsFunc(a.Words, func(word string) bool { return strings.Contains(m[1], word) })
}

// strayKey returns the key that a schema has refused as unknown, if that is the failure.
func (f *failure) strayKey() (schema, key string) {
	if m := notMember().FindStringSubmatch(f.raw); m != nil {
		return m[1] + m[4], m[2] + m[3]
	}
	return "", ""
}

// meant returns the attribute of a schema that a stray key is a slip for. The files of the failure count first, as schemas may share a name.
func (f *failure) meant(schema, key string) string {
	all := slices.SortedFunc(maps.Values(f.Sources), func(a, b *Source) int { return strings.Compare(a.Name, b.Name) })
	for _, source := range slices.Concat(f.involved, all) {
		if strings.Contains(source.Text, "schema "+schema) && source.outline().Members[schema] != nil {
			return suggest.Meant(key, source.outline().Members[schema])
		}
	}
	return ""
}

func (f *failure) onStack(d diagnostic, at place) bool {
	return slices.ContainsFunc(d.frames, func(l label) bool { return f.Sources[l.path] == at.source && l.line == at.line })
}

// isIn reports whether a report is of this failure.
func (f *failure) isIn(raw string) bool {
	again := parse(raw)
	return len(again) == 1 && again[0].last().message == f.raw
}

func (p *Program) explainFailure(d diagnostic) problem {
	f := p.trace(d)
	found, want := problem{message: f.raw, notes: d.notes}, f.wanted()
	condition, _ := f.innermost.source.line(f.innermost.line)
	switch message, isCheck := strings.CutPrefix(f.raw, checkFailed); {
	case f.raw == "":
		found.message = "the assertion failed"
	case isCheck && message == "" && !slices.Contains(f.callers, f.innermost):
		found.message = "the check failed: " + strings.TrimSpace(condition)
	case isCheck && message == "":
		found.message = "a check failed"
	case isCheck:
		found.message = strings.TrimPrefix(message, ": ")
	}
	if schema, key := f.strayKey(); schema != "" {
		found.fix = diag.Fix{Old: key, New: f.meant(schema, key)}
		found.message = fmt.Sprintf("%s has no attribute %q%s", schema, key, suggest.Offer(found.fix.New))
	}
	if len(f.callers) == 0 {
		found.place = f.innermost.source.at(f.innermost.line, 0)
		return found
	}
	first := f.callers[0]
	found.place = first.source.at(first.line, first.column)
	if want != nil {
		f.locate(&found, first, *want)
	}
	if found.field == "" {
		f.lookElsewhere(&found, want)
	}
	if at := f.innermost; !at.source.Library && !slices.Contains(f.callers, at) {
		found.notes = append(found.notes, diag.Related{Message: "declared at", Pos: at.position()})
	}
	found.notes = append(found.notes, f.calls()...)
	return found
}

// calls lists the callers after the first, without the lines of one statement or of a recursion.
func (f *failure) calls() []diag.Related {
	var notes []diag.Related
	for i, at := range f.callers[1:] {
		note := diag.Related{Message: "called from", Pos: at.position()}
		if before := f.callers[i]; !slices.Contains(notes, note) && !before.spans(at) && !at.spans(before) {
			notes = append(notes, note)
		}
	}
	if more := len(notes) - maxCallers; more > 0 {
		notes = append(notes[:maxCallers], diag.Related{Message: fmt.Sprintf("and from %d more", more)})
	}
	return notes
}

// wanted returns what to look for in the literal, or nil if a literal is not at fault.
func (f *failure) wanted() *target {
	want := &target{keys: f.chain}
	if message, isCheck := strings.CutPrefix(f.raw, checkFailed); isCheck {
		want.object = true
		if m := ofField().FindStringSubmatch(strings.TrimPrefix(message, ": ")); m != nil {
			m[1] = strings.ReplaceAll(m[1], "[]", "[*]")
			keys := strings.Split(strings.ReplaceAll(m[1], "[*]", ""), ".")
			if f.declares(keys[0]) {
				want.keys, want.object, want.member = slices.Concat(f.chain, keys), false, strings.HasSuffix(m[1], "[*]")
				want.message = m[2]
			}
		}
		return want
	}
	if m := required().FindStringSubmatch(f.raw); m != nil {
		want.keys, want.object, want.lacks, want.schema = nil, true, m[1], m[2]
	} else if m := unknown().FindStringSubmatch(f.raw); m != nil {
		want.keys = append(slices.Clip(f.chain), m[1]+m[2]+m[3])
	} else if m := notSchema().FindStringSubmatch(f.raw); m != nil && f.stale {
		want.keys, want.schema = nil, m[1]
	} else if len(f.chain) == 0 && !mistyped().MatchString(f.raw) {
		if !f.innermost.source.Library || f.raw == "" {
			return nil
		}
		// A library that refuses a key, as a chart's type does, tends to end with its name.
		want.keys, want.optional = []string{strings.Trim(f.raw[strings.LastIndexByte(f.raw, ' ')+1:], `"'`)}, true
	}
	return want
}

// declares tells the name of a field from the first word of a sentence.
func (f *failure) declares(name string) bool {
	return slices.ContainsFunc(f.involved, func(s *Source) bool {
		for _, attribute := range s.outline().Attributes {
			if attribute.Name == name {
				return true
			}
		}
		return slices.ContainsFunc(s.outline().Parts, func(p *link.Part) bool { return p.Kind == link.Field && slices.Contains(p.Keys, name) })
	})
}

// typedAs returns the names of the attributes that can hold a schema.
func (f *failure) typedAs(schema string) map[string]bool {
	names := map[string]bool{}
	for _, source := range f.Sources {
		if !strings.Contains(source.Text, schema) {
			continue
		}
		for _, a := range source.outline().Attributes {
			names[a.Name] = names[a.Name] || slices.Contains(a.Words, schema)
		}
	}
	return names
}
