// Package report rewrites what the KCL runtime says of a failure, so that it
// begins at the line that the user has to change:
//
//	main.k:12:9: spec.replicas: must be at least 0
//	   12 |         replicas = -1
//	      |         ^
//	  called from lib/app.k:4
//
// The runtime's text is first cut into diagnostics (parse.go). Those of the compiler
// have good places, and only need tidying. That of a failed run has not: a schema is
// checked after its literal has been evaluated, so the runtime names the literal's
// last line. The frames and the message say which field it was (failure.go), and that
// is looked up in the literal (locate.go), or in other files if frames are missing (elsewhere.go).
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/kcl/internal/link"
)

// maxProblems is how many of the compiler's errors are shown.
const maxProblems = 10

// A Program is what a report is about.
type Program struct {
	// Sources has each file under the path that the runtime prints.
	Sources map[string]*Source
	// Rerun runs the program without a backtrace, which is when the runtime names the
	// innermost line. If changed is set, that file has the given text. The report is
	// empty after a success, and ok is unset if the run was not possible.
	Rerun func(changed *Source, text string) (report string, ok bool)
	// Caller and SetAt run a marked copy, and also return its report. Caller gives the offset of the user's call that
	// is under way at the failure. SetAt gives the entry that set the field which a part selects, the last time or else each time.
	Caller func() (source *Source, offset int, report string)
	SetAt  func(source *Source, part *link.Part, last bool) (at diag.Position, report string)
}

// Rewrite takes a report without colours. It returns false if it cannot read all of it.
func (p *Program) Rewrite(raw string) (diag.List, bool) {
	diagnostics := parse(raw)
	if diagnostics == nil {
		return nil, false
	}
	for _, d := range diagnostics {
		if p.Sources[d.labels[0].path] == nil {
			return nil, false
		}
	}
	if d := diagnostics[0]; len(diagnostics) == 1 && d.kind == evaluationError {
		return diag.List{p.explainFailure(d).diagnostic(diag.ProgramFailed)}, true
	}
	problems := p.compileProblems(diagnostics)
	var found diag.List
	for _, problem := range problems[:min(len(problems), maxProblems)] {
		found = append(found, problem.diagnostic(diag.CompileError))
	}
	if more := len(problems) - maxProblems; more > 0 {
		found = append(found, diag.Diagnostic{Code: diag.CompileError, Message: fmt.Sprintf("and %d more", more)})
	}
	return found, true
}

var (
	suggestions = lazy.Regexp(`did you mean '\[(".*")\]'\?`)
	quotedName  = lazy.Regexp(`'([^']+)'`)
	// wrongChoice is the compiler's message for a string that is none of some literals.
	wrongChoice = lazy.Regexp(`^expected (str\(.*\)), got str\((.*)\)$`)
)

func (p *Program) compileProblems(diagnostics []diagnostic) []problem {
	// Warnings, such as of an unused import, are printed only beside errors.
	if errs := slices.DeleteFunc(slices.Clone(diagnostics), func(d diagnostic) bool { return d.warning }); len(errs) > 0 {
		diagnostics = errs
	}
	// All that follows a syntax error is about a guess at what was meant.
	if i := slices.IndexFunc(diagnostics, func(d diagnostic) bool { return d.kind == "InvalidSyntax" }); i >= 0 {
		diagnostics = diagnostics[i : i+1]
	}
	// The names that a missing import was to define would follow it.
	if missing := slices.DeleteFunc(slices.Clone(diagnostics), func(d diagnostic) bool { return d.kind != "CannotFindModule" }); len(missing) > 0 {
		diagnostics = missing
	}
	var problems []problem
	for _, d := range diagnostics {
		next := p.compileProblem(d)
		// A wrong type is reported again for each list around it.
		if !slices.ContainsFunc(problems, func(old problem) bool {
			around := next.part != nil && old.part != nil && holds(next.part, old.part)
			return strings.HasPrefix(old.message, next.message) && (around || old.place == next.place)
		}) {
			problems = append(problems, next)
		}
	}
	return problems
}

func (p *Program) compileProblem(d diagnostic) problem {
	first := d.labels[0]
	source := p.Sources[first.path]
	// The runtime takes a module that a dependency lacks for an empty one.
	for path, line := range source.Missing {
		if strings.Contains(first.message, "'module '"+path+"''") || d.kind == "CannotFindModule" && line == first.line {
			why := "there is no such file, folder or dependency" + source.Hints[path]
			if slices.Contains(source.Absent, path) {
				why = "the models have no such group or version; name its package among the project's dependencies, or give its CRDs to --schema, and run weft generate"
			}
			return problem{place: source.at(line, 0), message: "cannot import " + path + ": " + why}
		}
	}
	found := problem{place: source.at(first.line, first.column), message: first.message, notes: d.notes}
	if m := suggestions().FindStringSubmatch(found.message); m != nil {
		names := strings.Split(strings.ReplaceAll(m[1], `"`, ""), ", ")
		slices.Sort(names) // They come in no fixed order.
		found.message = strings.Replace(found.message, m[0], "did you mean "+strings.Join(names, " or ")+"?", 1)
		if typed := quotedName().FindStringSubmatch(found.message); typed != nil {
			found.fix = diag.Fix{Old: typed[1], New: cmp.Or(suggest.Nearest(typed[1], names), names[0])}
		}
	} else if m := wrongChoice().FindStringSubmatch(found.message); m != nil {
		found.fix = diag.ValueFix(m[2], suggest.Meant(m[2], strings.Split(m[1][len("str("):len(m[1])-1], ") | str(")))
	}
	if d.kind != "InvalidSyntax" {
		found.part = source.fieldAt(found.place)
		found.field = pathOf(found.part)
	}
	for _, l := range d.labels[1:] {
		if other := p.Sources[l.path]; other != nil && !other.Library {
			found.notes = append(found.notes, diag.Related{Message: l.message + ", at", Pos: other.at(l.line, l.column).position()})
		}
	}
	return found
}
