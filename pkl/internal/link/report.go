package link

import (
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/pkl/internal/report"
	"github.com/weft/weft/pkl/internal/scan"
)

var (
	servedURI   = lazy.Regexp("(?:file://|modulepath:)/[^\\s`\"]*")
	quotedFile  = lazy.Regexp("`file:///[^\\s`]*`")
	changedRead = lazy.Regexp(`import\("` + EnginePrefix + `read\.pkl"\)\.` + "`(read[?*]?)`" + `\("\w+/\d+", `)
	tracedLine  = lazy.Regexp(`if \(false\) "weft:line (\d+)" else \s*`)
	loadFailure = lazy.Regexp("I/O error loading module `[^`]*`\\.\\s+IOException: ")
	generated   = lazy.Regexp(`^// Code generated .* DO NOT EDIT`)
)

// shown returns the name of a place in a message. That of a file starts from the request's folder, if it is in it.
func (r *resolver) shown(p place) string {
	if p.scheme != "file" {
		return p.String()
	}
	if name, err := filepath.Rel(r.dir, p.file()); err == nil && filepath.IsLocal(name) {
		return name
	}
	return p.file()
}

// Logged returns a message of pkl's log, followed by its place, which for a trace includes the line.
func (r *Run) Logged(message, uri string) string {
	at := r.Restore(uri)
	if found := tracedLine().FindStringSubmatch(message); found != nil && strings.HasPrefix(message, found[0]) {
		at += ":" + found[1]
	}
	return r.Restore(message) + " (" + at + ")"
}

// Restore returns text from pkl with the user's own names, reads and traces.
func (r *Run) Restore(text string) string {
	text = tracedLine().ReplaceAllString(loadFailure().ReplaceAllString(text, ""), "")
	text = changedRead().ReplaceAllString(text, "$1(")
	text = servedURI().ReplaceAllStringFunc(text, func(uri string) string {
		bare := strings.TrimRight(uri, ".,)")
		if m := r.module(bare); m != nil {
			return r.program.resolver.shown(m.place) + uri[len(bare):]
		}
		return uri
	})
	return quotedFile().ReplaceAllStringFunc(text, func(quoted string) string {
		if u, err := url.Parse(strings.Trim(quoted, "`")); err == nil {
			return "`" + r.program.resolver.shown(filePlace(u.Path)) + "`"
		}
		return quoted
	})
}

// Report returns an error from pkl with its frames placed in the source as it was written,
// or nil if its form is not known.
func (r *Run) Report(failure string) *report.Report {
	parsed := report.Parse(failure)
	if parsed == nil {
		return nil
	}
	parsed.Program, parsed.Message = r.program.Name(), r.Restore(parsed.Message)
	for i, hint := range parsed.Hints {
		parsed.Hints[i] = r.Restore(hint)
	}
	places := map[report.Frame]report.Place{}
	for i, f := range parsed.Frames {
		if m := r.module(f.URI); m != nil {
			if _, ok := places[f]; !ok {
				places[f] = r.placeAt(m, r.offsetOf(m, f))
			}
			parsed.Frames[i].Place = places[f]
		}
	}
	return parsed
}

// placeAt returns where an offset of a module is, or only the module for one less than zero.
func (r *Run) placeAt(m *module, offset int) report.Place {
	at := report.Place{Position: diag.Position{File: r.program.resolver.shown(m.place)}, Own: r.isOwn(m)}
	if offset < 0 {
		return at
	}
	at.Secret = at.Own && r.Secrets().Covers(at.File, offset)
	start := strings.LastIndexByte(m.text[:offset], '\n') + 1
	line, _, _ := strings.Cut(m.text[start:], "\n")
	at.Line, at.Source = strings.Count(m.text[:start], "\n")+1, strings.TrimSuffix(line, "\r")
	at.Column = min(utf8.RuneCountInString(m.text[start:offset]), utf8.RuneCountInString(at.Source)) + 1
	return at
}

// isOwn reports whether the user wrote a module.
func (r *Run) isOwn(m *module) bool {
	entry := r.program.modules[0]
	isLibrary := m.place.scheme == "package" && m.place.root != entry.place.root
	return m == entry || !isLibrary && !r.isGenerated(m)
}

// isGenerated reports whether a module says that it is, or its folder or project lists it among the files that Weft wrote.
func (r *Run) isGenerated(m *module) bool {
	if generated().MatchString(m.text) {
		return true
	}
	if m.place.scheme != "file" {
		return false
	}
	file, res := disk.Real(m.place.file()), r.program.resolver.forRun(r.req.Fetch)
	return slices.ContainsFunc(append(slices.Collect(maps.Keys(res.locals)), filepath.Dir(file)), func(dir string) bool {
		name, err := filepath.Rel(dir, file)
		list, _ := readFile(confined{res, dir}, output.RecordName) // Most folders have none.
		return err == nil && slices.Contains(strings.Fields(string(list)), filepath.ToSlash(name))
	})
}

// offsetOf returns where a frame is in a module's own text, or -1.
func (r *Run) offsetOf(m *module, f report.Frame) int {
	// Each line past the end stands for a globbed import.
	if past := f.Line - strings.Count(m.text, "\n") - 1; past > 0 {
		for _, u := range m.uses {
			if u.Kind == scan.GlobClause {
				if past--; past == 0 {
					return u.Start
				}
			}
		}
		return -1
	}
	served, offset := r.source(m), 0
	for range f.Line - 1 {
		offset += strings.IndexByte(served[offset:], '\n') + 1
	}
	line, _, _ := strings.Cut(served[offset:], "\n")
	text := strings.TrimLeft(line, " \t")
	units := utf16.Encode([]rune(text))
	offset += len(line) - len(text) + len(string(utf16.Decode(units[:min(f.Offset, len(units))])))
	for _, e := range r.edits(m) {
		if offset <= e.start {
			break
		}
		if offset < e.start+len(e.text) {
			return e.start
		}
		offset += e.end - e.start - len(e.text)
	}
	return min(offset, len(m.text))
}
