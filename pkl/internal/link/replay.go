package link

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/pkl/internal/report"
	"github.com/weft/weft/pkl/internal/scan"
)

// Locator is an expression for the module that marked source reports to.
const Locator = `import("` + EnginePrefix + `locate.pkl")`

var declaredMethod = lazy.Regexp(`\bfunction\s+(\w+)`)

// A Replay says how a program differs when it runs again. Its reads get the answers that they had.
type Replay struct {
	// Marked has the user's modules tell locate.pkl of each member that is evaluated, and each value that is copied.
	Marked bool
	// Converter, if set, is the URI of the one module that shows what it converts.
	Converter string
	// Called, if set, hears of each call of the host, and can end the run there. The calls are marked too.
	Called func(*engine.Call) error
	// Doubled, if set, is a literal that is written twice.
	Doubled Site
	// Tested has the user's modules tell test.pkl of each element that is evaluated, and of what it compares.
	Tested bool

	callers map[string]bool
}

// A Site is one of a module's.
type Site struct {
	scan.Site

	module *module
}

// Replay returns a run that repeats this one, which must have ended.
func (r *Run) Replay(how Replay) *Run {
	if how.Called != nil {
		how.callers = r.program.callers()
	}
	again := *r
	again.replay, again.sites, again.resolver, again.req.Source = &how, map[*module][]scan.Site{}, nil, nil
	return &again
}

// Site returns the one that a mark names. It is zero if there is none.
func (r *Run) Site(module, index int) Site {
	if module < 0 || module >= len(r.program.modules) || index < 0 || index >= len(r.sites[r.program.modules[module]]) {
		return Site{}
	}
	m := r.program.modules[module]
	return Site{r.sites[m][index], m}
}

// Place returns where an offset of a site's module is. It is zero for a zero site, or less than zero.
func (r *Run) Place(s Site, offset int) report.Place {
	if s.module == nil || offset < 0 {
		return report.Place{}
	}
	return r.placeAt(s.module, offset)
}

// Literals returns those of the user's that are written as value is, but for a sign.
func (r *Run) Literals(value string) (found []Site) {
	value = strings.TrimPrefix(value, "-")
	for _, m := range r.program.modules {
		if !r.isOwn(m) {
			continue
		}
		for _, s := range scan.Sites(m.text) {
			if site := (Site{s, m}); s.Role == scan.Literal && site.Written(1) == value {
				found = append(found, site)
			}
		}
	}
	return found
}

// Written returns a literal as pkl shows it, with its text some times over.
func (s Site) Written(times int) string {
	if text := strings.Repeat(s.Name, times); s.End-s.Start == len(s.Name) {
		return text
	}
	return scan.Quote(strings.Repeat(s.Name, times))
}

// replayed adds a replay's own edits to those that a module always has.
func (r *Run) replayed(m *module, edits []edit) []edit {
	switch how := r.replay; {
	case how == nil:
		return edits
	case how.Doubled.module == m:
		edits = append(edits, edit{how.Doubled.Start, how.Doubled.End, how.Doubled.Written(2)})
	case how.Marked:
		edits = append(r.marks(m), edits...)
	case how.Tested && r.isOwn(m):
		edits = append(r.testMarks(m), edits...)
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	return edits
}

// marks returns edits that leave the meaning of a module as it is. Those that end something come first.
// A member's mark is an if, because Pkl infers the parent of new {} through that, and not through a call.
func (r *Run) marks(m *module) []edit {
	own, converter := r.isOwn(m), r.module(r.replay.Converter)
	calls := slices.ContainsFunc(m.uses, func(u use) bool { return strings.HasPrefix(u.Prefix, callPrefix) })
	watched := m == converter || converter == nil && (own || calls)
	if !own && !watched {
		return nil
	}
	var closing, opening []edit
	wrap := func(s scan.Site, before, after string) {
		opening, closing = append(opening, edit{s.Start, s.Start, before}), append(closing, edit{s.End, s.End, after})
	}
	r.sites[m] = scan.Sites(m.text)
	for i, s := range r.sites[m] {
		id := fmt.Sprintf(`"%d %d"`, m.index, i)
		mark := " if (" + Locator + ".member(" + id + ")) null else "
		switch {
		case s.Role == scan.Converted && watched:
			see, dot := "passed", "."
			if s.Name == "toManifest" && (own || m == converter) {
				see = "converted"
			} else if own {
				see = "copied"
			}
			if strings.HasSuffix(strings.TrimSpace(m.text[:s.Start]), "?.") {
				dot = "?."
			}
			wrap(s, "ifNonNull((it) -> "+Locator+"."+see+"(it))"+dot, "")
		case !own:
		case s.Role == scan.Assigned:
			wrap(s, mark, "")
		case s.Role == scan.Amended:
			wrap(s, " ="+mark+"(super.`"+s.Name+"`) ", "")
		case s.Role == scan.AmendedEntry:
			// The key is in the scope of the object around, so it cannot be repeated in the value.
			wrap(s, "", " }")
			opening = append(opening, edit{s.Start, s.Start + 1, " for (`weft:key` in List("},
				edit{s.KeyEnd, s.KeyEnd + 1, ")) { [`weft:key`] =" + mark + "(super[`weft:key`]) "})
		case s.Role == scan.Spread && watched:
			wrap(s, Locator+".copied(", ")")
		case s.Role == scan.Rendered && watched:
			wrap(s, Locator+".converted(", ")")
		case s.Role == scan.Called && r.replay.callers[s.Name]:
			wrap(s, Locator+".left("+Locator+".entered("+id+"), ", ")")
		}
	}
	return append(closing, opening...)
}

// callers returns the names of the methods that can lead to the host. That of a read is empty.
func (p *Program) callers() map[string]bool {
	names := map[string]bool{"": true}
	for _, m := range p.modules {
		if m.perRun {
			for _, found := range declaredMethod().FindAllStringSubmatch(m.text, -1) {
				names[found[1]] = true
			}
		}
	}
	return names
}
