package choices

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/tools/internal/kpt/merge"
)

// A reach tells how far a place goes into a conflict's path, and into its field. A line or
// a resource counts as a step past the file, and a line as all of the field.
type reach struct{ path, field int }

func (a reach) narrower(b reach) bool { return a != b && a.path >= b.path && a.field >= b.field }

// reaches returns the reach of each place that names a conflict: that is made of parts of its first line, in
// their order and with colons between. A folder stands for its files, and a field for those within it.
func reaches(places []string, c merge.Conflict) (found []reach) {
	if len(places) == 0 {
		return nil
	}
	abs, _ := filepath.Abs(c.File) // It fails only without a current folder.
	steps := strings.Split(filepath.ToSlash(abs), "/")
	for _, place := range places {
		var r reach
		rest := strings.TrimPrefix(filepath.ToSlash(place), "./")
		take := func(part string) bool {
			after, ok := strings.CutPrefix(rest+":", part+":")
			if ok = ok && part != ""; ok {
				rest = strings.TrimSpace(strings.TrimSuffix(after, ":"))
			}
			return ok
		}
		// A path may begin anywhere, but ends within what the conflict shows.
		shown := strings.Split(filepath.ToSlash(c.File), "/")
		for n := len(shown); n > 0 && r.path == 0; n-- {
			for _, all := range [][]string{shown[:n], steps[:max(0, len(steps)-len(shown)+n)]} {
				for from := range all {
					if path := strings.Join(all[from:], "/"); r.path == 0 && (take(path) || take(path+"/")) {
						r.path = n
					}
				}
			}
		}
		if take(strconv.Itoa(c.Line)) {
			r = reach{r.path + 1, len(c.Field)}
		}
		if take(c.Resource) {
			r.path++
		}
		for end := len(c.Field); end > 0; end-- {
			if (end == len(c.Field) || slices.Contains([]byte(".[ "), c.Field[end])) && take(c.Field[:end]) {
				r.field = max(r.field, end)
			}
		}
		if place != "" && rest == "" {
			found = append(found, r)
		}
	}
	return found
}
