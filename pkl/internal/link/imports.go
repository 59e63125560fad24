package link

import (
	"slices"
	"strings"

	"github.com/weft/weft/pkl/internal/report"
	"github.com/weft/weft/pkl/internal/scan"
)

// Imports returns an expression for each of the user's own modules that the program's module
// imports by name, and for each import that cannot be loaded the report that a use of it would give.
func (r *Run) Imports() (own []string, broken []*report.Report) {
	entry := r.program.modules[0]
	for _, u := range entry.uses {
		if i := slices.IndexFunc(u.targets, func(m *module) bool { return m.err != nil }); i >= 0 {
			start := u.Start
			if u.Kind == scan.Import {
				start = strings.LastIndex(entry.text[:start], "import")
			}
			broken = append(broken, &report.Report{
				Program: r.program.Name(), Message: r.Restore(u.targets[i].err.Error()), Frames: []report.Frame{{Place: r.placeAt(entry, start)}},
			})
		} else if u.Kind == scan.Import && r.isOwn(u.targets[0]) {
			own = append(own, "import("+scan.Quote(r.uri(u.targets[0]))+")")
		}
	}
	return own, broken
}
