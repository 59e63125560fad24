package report

import (
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/kcl/internal/link"
)

// A Source is a file of the program.
type Source struct {
	// Name is what the report calls it.
	Name, Text string
	// Library means that it is not for the user to change.
	Library bool
	// Missing has the line of each import that leads nowhere.
	Missing map[string]int
	// Hints have the end of the message for each.
	Hints map[string]string
	// Absent has those of them that are of models.
	Absent []string

	read *link.Outline
}

func (s *Source) outline() *link.Outline {
	if s.read == nil {
		s.read = link.ReadOutline(s.Text)
	}
	return s.read
}

// line returns a line without its end, and its offset. One past the last is empty.
func (s *Source) line(n int) (text string, offset int) {
	for line := range strings.Lines(s.Text) {
		if n--; n == 0 {
			return strings.TrimRight(line, "\r\n"), offset
		}
		offset += len(line)
	}
	return "", offset
}

// A place counts from 1, and its column in characters.
type place struct {
	source       *Source
	line, column int
}

// at takes a column of zero for the line's first word.
func (s *Source) at(line, column int) place {
	if column == 0 {
		text, _ := s.line(line)
		column = 1 + len(text) - len(strings.TrimLeft(text, " \t"))
	}
	return place{s, line, column}
}

func (s *Source) atOffset(offset int) place {
	before := s.Text[:offset]
	return place{s, 1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])}
}

func (p place) offset() int {
	text, start := p.source.line(p.line)
	runes := []rune(text)
	return start + len(string(runes[:min(max(p.column-1, 0), len(runes))]))
}

func (p place) position() diag.Position {
	return diag.Position{File: p.source.Name, Line: p.line, Column: p.column}
}

// fieldAt returns the innermost field around a place, or nil.
func (s *Source) fieldAt(p place) (found *link.Part) {
	offset := p.offset()
	for _, part := range s.outline().Parts {
		switch {
		case offset < part.Start || offset >= part.End:
		case part.Kind == link.Field:
			found = part
		case part.Kind == link.Statement:
			found = nil
		}
	}
	return found
}
