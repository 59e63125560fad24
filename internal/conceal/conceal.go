// Package conceal keeps the values of Secrets, and credentials, out of what Weft says.
//
// A [Set] learns them from objects (object.go) or from a program's source (program.go),
// and [Set.Hide] takes them out of any text, so that nobody needs to know how a runtime
// or a library words its errors. [Diff] compares files without them, and [Holds] tells
// the files that only their owner should read (file.go).
package conceal

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// Mark stands for what was taken out.
const Mark = "(redacted)"

// minBare is the length below which a secret is taken out only between
// quotes, since it would else match line numbers and parts of words.
const minBare = 4

// A Set holds secrets. The zero value is ready to use, and hides what is evident, such as the login in a URL.
// It is safe for concurrent use.
type Set struct {
	mu sync.Mutex
	// values tells of each secret whether its parts are sought too.
	values map[string]bool
	// index is made when there is first something to hide, which most runs never have.
	index *index
}

// Add adds secrets, which are then found whole or in part, plain, escaped or in base64.
func (s *Set) Add(secrets ...string) { s.add(secrets, true) }

// AddWhole adds secrets whose parts are not sought. It is for those that a confined
// program cannot read: it could else guess one letter by letter, from what is hidden.
func (s *Set) AddWhole(secrets ...string) { s.add(secrets, false) }

func (s *Set) add(secrets []string, parts bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.values == nil {
		s.values = map[string]bool{}
	}
	for _, secret := range secrets {
		if had, ok := s.values[secret]; strings.TrimSpace(secret) != "" && (!ok || parts && !had) {
			s.values[secret], s.index = parts, nil
		}
	}
}

// IsEmpty reports whether the set has been given no secret.
func (s *Set) IsEmpty() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.values) == 0
}

// Hide returns text with [Mark] for each secret, each part of one and each login in a URL.
// Places, such as main.k:3:5, stay, and a caret below a line still points where it did.
func (s *Set) Hide(text string) string {
	if text == "" {
		return ""
	}
	return s.mask(text).String()
}

// HideLine is [Set.Hide] for one line, and also returns where a column of it has gone.
func (s *Set) HideLine(line string, column int) (string, int) {
	m, runes := s.mask(line), []rune(line)
	lead := string(runes[:min(max(column-1, 0), len(runes))])
	return m.String(), 1 + utf8.RuneCountInString(m.slice(0, min(len(lead), len(line))))
}

func (s *Set) mask(text string) *mask {
	m, x := newMask(text), s.indexed()
	x.findWhole(m)
	x.findParts(m)
	m.spare(place())
	m.coverEvident()
	return m
}

func (s *Set) indexed() *index {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index == nil {
		s.index = newIndex(s.values)
	}
	return s.index
}

// Error returns err with its text hidden. It is err itself if there is nothing to hide.
func (s *Set) Error(err error) error {
	if err == nil {
		return nil
	}
	if text := s.Hide(err.Error()); text != err.Error() {
		return Reworded(err, text)
	}
	return err
}

// Reworded returns an error that is its cause, and shows none of that one's words.
func Reworded(cause error, text string) error { return &reworded{text, cause} }

type reworded struct {
	text  string
	cause error
}

func (e *reworded) Error() string { return e.text }
func (e *reworded) Unwrap() error { return e.cause }

// A Writer hides the secrets in each write, so a message must come in one.
type Writer struct {
	To io.Writer
	// Secrets is not called until something is written.
	Secrets func() *Set
}

// Write implements [io.Writer].
func (w Writer) Write(text []byte) (int, error) {
	if len(text) == 0 || w.To == io.Discard {
		return len(text), nil
	}
	if _, err := io.WriteString(w.To, w.Secrets().Hide(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// spellings returns the ways in which a secret may be printed.
func spellings(secret string) []string {
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	asJSON, _ := json.Marshal(secret) // A string cannot fail.
	escaped := inner(strconv.Quote(secret))
	all := []string{
		secret, escaped, inner(string(asJSON)), url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte(secret)),
		// In single quotes, as by Helm's schema errors and by YAML.
		strings.ReplaceAll(strings.ReplaceAll(escaped, `\"`, `"`), "'", `\'`), strings.ReplaceAll(secret, "'", "''"),
	}
	slices.Sort(all)
	return slices.Compact(all)
}
