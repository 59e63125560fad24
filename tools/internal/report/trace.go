package report

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

const (
	// A text that is in more than maxPlaces places tells nothing.
	maxPlaces = 3
	// maxTraced is how many findings of a run are looked up.
	maxTraced = 50
	// The search ends after maxEntries files and folders, and passes over files of more than maxSource bytes.
	maxEntries, maxSource = 10_000, 1 << 20
)

type sourceFile struct{ name, text string }

// A Tracer looks for a refused value in a program's text. Values lose their places on the
// way through a chart or a kustomization, but most are written once, and as they are.
type Tracer struct {
	// sources has the program's own file first.
	sources func() []sourceFile
}

// NewTracer searches program, and the files under root in its language that are not
// generated. Nothing is read until it is asked. show gives a path's name in messages.
func NewTracer(program, root, extension string, show func(string) string) *Tracer {
	return &Tracer{sync.OnceValue(func() []sourceFile {
		own, _ := os.ReadFile(program) // A folder has no text, and its files are found below.
		sources, entries := []sourceFile{{program, string(own)}}, 0
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // A hint is not worth an error.
			switch entries++; {
			case err != nil || entries > maxEntries:
				return fs.SkipAll
			case entry.IsDir() && path != root && (entry.Name()[0] == '.' || slices.Contains([]string{"vendor", "vendored", "knit"}, entry.Name())):
				return fs.SkipDir
			case !entry.Type().IsRegular() || filepath.Ext(path) != extension:
				return nil
			}
			if info, err := entry.Info(); err == nil && info.Size() <= maxSource {
				if data, err := os.ReadFile(path); err == nil && !strings.Contains(string(data[:min(len(data), 200)]), "DO NOT EDIT") {
					sources = append(sources, sourceFile{show(path), string(data)})
				}
			}
			return nil
		})
		return sources
	})}
}

// Note returns a line to append to a message, with the places of the first
// clue that has only a few. It is empty if there is none, and never quotes a clue, which may be secret.
func (t *Tracer) Note(clues ...string) string {
	for _, clue := range clues {
		var places []string
		for i, source := range t.sources() {
			for from := 0; clue != "" && len(places) <= maxPlaces; from += len(clue) {
				next := strings.Index(source.text[from:], clue)
				if next < 0 {
					break
				}
				from += next
				before := source.text[:from]
				column := 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
				places = append(places, diag.Position{File: source.name, Line: 1 + strings.Count(before, "\n"), Column: column}.String())
			}
			// Other environments may have the same value.
			if i == 0 && len(places) > 0 {
				break
			}
		}
		if len(places) > 0 && len(places) <= maxPlaces {
			return "\n  " + printable("see "+strings.Join(places, " and "))
		}
	}
	return ""
}

// valueAt returns the string at a place of some documents as a literal, or "".
func valueAt(docs []*document.Document, f finding) string {
	for _, doc := range docs {
		if n, rest := doc.Root.Locate(f.Field); rest == "" && n.Pos() == f.Pos && n.Text() != "" {
			return strconv.Quote(n.Text())
		}
	}
	return ""
}
