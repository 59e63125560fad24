package link

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/pkl/internal/scan"
)

const tester = `import("` + EnginePrefix + `test.pkl")`

// testMarks returns the edits of [Replay.Tested]. Those that end something come first.
func (r *Run) testMarks(m *module) []edit {
	var closing, opening []edit
	r.sites[m] = scan.Sites(m.text)
	for i, s := range r.sites[m] {
		id := fmt.Sprintf(`"%d %d"`, m.index, i)
		switch {
		case s.Role == scan.Assigned && s.Start == s.Member:
			opening = append(opening, edit{s.Start, s.Start, " if (" + tester + ".entered(" + id + ")) null else "})
		case s.Role == scan.Compared:
			closing = append(closing, edit{s.End, s.End, ")"})
			opening = append(opening, edit{s.Start, s.Start, tester + ".compared(" + id + ", "}, edit{s.KeyEnd, s.KeyEnd + len("=="), ","})
		}
	}
	return append(closing, opening...)
}

// Entries returns a function that says where the program's module has an entry of one of its
// properties. For a key that is computed or inherited, that is the property, or else the module.
func (r *Run) Entries() func(property, key string) diag.Position {
	m := r.program.modules[0]
	sites := scan.Sites(m.text)
	return func(property, key string) diag.Position {
		from := slices.IndexFunc(sites, func(s scan.Site) bool { return s.Name == property && s.Role <= scan.Amended })
		if from < 0 {
			return r.placeAt(m, -1).Position
		}
		for _, s := range sites[from:] {
			if s.Role == scan.Literal && s.Name == key && strings.HasSuffix(m.text[:s.Start], "[") {
				return r.placeAt(m, s.Start-1).Position
			}
		}
		return r.placeAt(m, sites[from].Member).Position
	}
}

// Beside reads the file whose name is that of the program's with a suffix. The place is set even if there is no such file.
func (r *Run) Beside(ctx context.Context, suffix string) (file engine.File, shown string, err error) {
	at, res := r.program.modules[0].place, r.program.resolver.forRun(r.req.Fetch)
	if at.scheme != "file" {
		return file, "", fmt.Errorf("%s has examples, so it must be a local file", at)
	}
	at.path, res.source = at.path+suffix, r.req.Source
	file.Place = at.file()
	file.Data, err = res.content(ctx, at)
	return file, res.shown(at), err
}
