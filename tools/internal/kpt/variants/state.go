package variants

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
)

// StateName is the file in a variant's folder that the next run needs to tell the user's edits from the rest.
const StateName = ".weft-variant"

const stateVersion = 1

// A state is the stages of a package when it was last written.
type state struct {
	origin   kptfile.Files // The upstream.
	base     kptfile.Files // With the variant's edits.
	source   kptfile.Files // With the site's too.
	rendered kptfile.Files // As it was written.
	// Where the site has edited something that the pipeline made, source holds all of it. Then
	// bare is the source without such things, and made has them as the pipeline makes them.
	bare, made kptfile.Files
	// edited names the files in which source differs from base.
	edited []string
	// adopted means that the package had no state, so that the variant's values in it count as the variant's.
	adopted bool
}

// A stateFile holds each stage as its difference from another. Null removes a file.
type stateFile struct {
	Version  int                 `json:"version"`
	Edited   []string            `json:"edited,omitempty"`
	Origin   map[string]*content `json:"origin"`
	Source   map[string]*content `json:"source"`   // From origin.
	Rendered map[string]*content `json:"rendered"` // From source.
	// Base, from source, is optional even if files are edited.
	Base map[string]*content `json:"base,omitempty"`
	Bare map[string]*content `json:"bare,omitempty"` // From source.
	Made map[string]*content `json:"made,omitempty"` // From bare.
}

type content struct {
	Text   string `json:"text,omitempty"`
	Binary []byte `json:"binary,omitempty"`
}

func (s state) encode() ([]byte, error) {
	difference := func(before, after kptfile.Files) map[string]*content {
		changes := map[string]*content{}
		for _, e := range before.Edits(after) {
			switch {
			case e.New == nil:
				changes[e.Path] = nil
			case utf8.Valid(e.New):
				changes[e.Path] = &content{Text: string(e.New)}
			default:
				changes[e.Path] = &content{Binary: e.New}
			}
		}
		return changes
	}
	f := stateFile{Version: stateVersion, Edited: changed(s.base, s.source)}
	f.Origin, f.Source, f.Rendered = difference(nil, s.origin), difference(s.origin, s.source), difference(s.source, s.rendered)
	if f.Base = difference(s.source, s.base); s.made != nil {
		f.Bare, f.Made = difference(s.source, s.bare), difference(s.bare, s.made)
	}
	data, err := json.MarshalIndent(f, "", " ")
	return append(data, '\n'), err
}

// private returns the rendered files that hold secrets, and an empty state file if any stage has such.
func (s state) private() kptfile.Files {
	private := maps.Clone(s.rendered)
	maps.DeleteFunc(private, func(name string, data []byte) bool { return !conceal.Holds(name, data) })
	holds := func(e output.Edit) bool { return e.New != nil && conceal.Holds(e.Path, e.New) }
	stages := slices.Concat(s.rendered.Edits(s.source), s.source.Edits(s.origin), s.source.Edits(s.base), s.bare.Edits(s.made))
	if len(private) > 0 || slices.ContainsFunc(stages, holds) {
		private[StateName] = []byte{}
	}
	return private
}

// decodeState leaves base nil if the file does not tell it.
func decodeState(data []byte) (state, error) {
	var f stateFile
	values, err := document.ParseJSON(data)
	if len(values) == 1 {
		err = document.Decode(values[0], &f, document.UnknownFields).Err()
	}
	if f.Version != 0 && f.Version != stateVersion {
		return state{}, fmt.Errorf("%s has version %d, and this Weft reads version %d", StateName, f.Version, stateVersion)
	}
	if err != nil || f.Version == 0 {
		return state{}, fmt.Errorf("%s is damaged; restore it from version control: %w", StateName, cmp.Or(err, errors.New("it has no version")))
	}
	apply := func(files kptfile.Files, changes map[string]*content) kptfile.Files {
		files = maps.Clone(files)
		for name, c := range changes {
			if delete(files, name); c != nil {
				files[name] = append(append([]byte{}, c.Text...), c.Binary...)
			}
		}
		return files
	}
	s := state{origin: apply(kptfile.Files{}, f.Origin), edited: f.Edited}
	s.source = apply(s.origin, f.Source)
	if s.rendered = apply(s.source, f.Rendered); len(f.Base) > 0 || len(f.Edited) == 0 {
		s.base = apply(s.source, f.Base)
	}
	if len(f.Made) > 0 {
		s.bare = apply(s.source, f.Bare)
		s.made = apply(s.bare, f.Made)
	}
	return s, nil
}

// baseFrom returns the base of a state that was saved without one, given the likeliest version of the edited files.
func (s state) baseFrom(unedited kptfile.Files) kptfile.Files {
	base := maps.Clone(s.source)
	for _, name := range s.edited {
		if delete(base, name); unedited[name] != nil {
			base[name] = unedited[name]
		}
	}
	return base
}

func same(a, b kptfile.Files) bool { return maps.EqualFunc(a, b, bytes.Equal) }

// changed names the files that differ.
func changed(before, after kptfile.Files) (names []string) {
	for _, e := range before.Edits(after) {
		names = append(names, e.Path)
	}
	return names
}
