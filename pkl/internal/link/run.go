package link

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/pkl/internal/scan"
)

// EnginePrefix begins the URIs of the engine's own modules.
const EnginePrefix = "file:///weft:engine/"

// A Run serves a program for one request.
type Run struct {
	// Library, if set, is the one folder or archive that pkl reads itself, as its module path.
	Library string

	program    *Program
	req        engine.Request
	resolver   *resolver
	properties map[string]string
	// id cannot be guessed, so no run can name what another has left in a cache.
	id string
	// reads has each answer by its URI, and answers each call by its text, so that a replay asks for nothing again.
	reads   map[string][]byte
	answers map[string]answer
	calls   []*engine.Call
	// refused is the last read, if it was a call that failed.
	refused answer
	// replay is nil in the first run. Sites are those of the modules that it has marked.
	replay *Replay
	sites  map[*module][]scan.Site
	// given has the properties and what has been read, and secrets is nil until they are worked out from it.
	given   map[string]string
	secrets *conceal.Secrets
	// seen is nil until a function asks for it.
	seen *engine.Sight
}

// Start begins a run.
func (p *Program) Start(req engine.Request) (*Run, error) {
	properties := map[string]string{}
	maps.Copy(properties, p.resolver.settings.Properties)
	for _, argument := range req.Arguments {
		name, value, ok := strings.Cut(argument, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("the argument %q is not NAME=VALUE", name)
		}
		properties[name] = value
	}
	r := &Run{program: p, req: req, properties: properties, id: rand.Text(), given: maps.Clone(properties)}
	r.reads, r.answers = map[string][]byte{}, map[string]answer{}
	if req.Source != nil {
		for name := range p.resolver.stamps {
			req.Source(name)
		}
		for _, local := range p.resolver.locals {
			req.Source(local.join(lockFile))
		}
	}
	if p.Fresh || p.resolver.volatile || slices.ContainsFunc(p.modules, func(m *module) bool { return m.place.remote() }) {
		req.NoteVolatile()
	}
	// If the cache has been cleared since, the host still has every module.
	if p.library != "" {
		if _, err := os.Stat(p.libraryMark); err == nil {
			r.Library = p.library
		}
	}
	return r, nil
}

// Evaluator returns the properties that the run's evaluator must have, and a key
// that runs have in common if they can share one. It is empty if this one cannot.
func (r *Run) Evaluator() (key string, properties map[string]string) {
	properties = map[string]string{}
	parts := []string{r.program.warm, r.Library}
	for _, name := range r.program.properties {
		if value, ok := r.properties[name]; ok {
			properties[name], parts = value, append(parts, name, value)
		}
	}
	if r.program.Fresh {
		return "", properties
	}
	return hash(parts...), properties
}

// Entry returns an expression for the program's module.
func (r *Run) Entry() string { return "import(" + scan.Quote(r.uri(r.program.modules[0])) + ")" }

// Module returns the source of a module that pkl asks for.
func (r *Run) Module(uri string) (string, error) {
	m := r.module(uri)
	if m == nil {
		return "", fmt.Errorf("the program does not import `%s`", uri)
	}
	return r.source(m), m.err
}

func (r *Run) module(uri string) *module {
	return r.program.byURI[strings.TrimSuffix(uri, "?"+r.id)]
}

func (r *Run) uri(m *module) string {
	switch {
	case m.perRun && !r.program.Fresh:
		return m.uri + "?" + r.id
	case m.directURI != "" && r.Library != "":
		return m.directURI
	}
	return m.uri
}

// An edit replaces a span of source. It keeps the number of lines.
type edit struct {
	start, end int
	text       string
}

func (r *Run) source(m *module) string {
	var b strings.Builder
	done := 0
	for _, e := range r.edits(m) {
		if e.start < done {
			continue // The source is malformed, which pkl will report.
		}
		b.WriteString(m.text[done:e.start])
		b.WriteString(e.text)
		done = e.end
	}
	b.WriteString(m.text[done:])
	return b.String()
}

func (r *Run) edits(m *module) []edit {
	var edits []edit
	var appendix strings.Builder
	for _, u := range m.uses {
		var text string
		switch u.Kind {
		case scan.Read:
			if !m.perRun {
				continue
			}
			text = `import("` + EnginePrefix + "read.pkl\").`" + u.Keyword + "`(\"" + r.id + "/" + strconv.Itoa(m.index) + `", `
		case scan.Trace:
			// Pkl's log has the operand's source but not its line, so the one is made to hold the other.
			text = `trace(if (false) "weft:line ` + strconv.Itoa(u.Line) + `" else `
		case scan.Import:
			if text = scan.Quote(r.uri(u.targets[0])); u.Clause && u.Alias == "" {
				text += " as " + importName(u.Target)
			}
		case scan.GlobExpr:
			text = r.mapping(u)
		case scan.GlobClause:
			// A property cannot come before another import, so it goes at the end.
			name := u.Alias
			if name == "" {
				name = importName(u.Target)
			}
			appendix.WriteString("\nlocal const " + name + " = " + r.mapping(u))
		}
		edits = append(edits, edit{u.Start, u.End, text + strings.Repeat("\n", strings.Count(m.text[u.Start:u.End], "\n"))})
	}
	return r.replayed(m, append(edits, edit{len(m.text), len(m.text), appendix.String()}))
}

// importName returns the name that an import without "as" declares.
func importName(ref string) string {
	name := path.Base(ref)
	if strings.Contains(ref, ":") {
		name, _, _ = strings.Cut(name, "?")
	}
	return "`" + strings.ReplaceAll(strings.TrimSuffix(name, path.Ext(name)), "`", "") + "`"
}

// mapping returns an expression for the modules that a glob matches.
func (r *Run) mapping(u use) string {
	if u.failed {
		return "import(" + scan.Quote(r.uri(u.targets[0])) + ")"
	}
	entries := make([]string, len(u.keys))
	for i, key := range u.keys {
		entries[i] = "[" + scan.Quote(key) + "] = import(" + scan.Quote(r.uri(u.targets[i])) + ")"
	}
	return "new Mapping { " + strings.Join(entries, "; ") + " }"
}
