package pkl

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/pkl/internal/link"
	"github.com/weft/weft/pkl/internal/report"
	"github.com/weft/weft/pkl/internal/scan"
)

// IsTest reports whether a file amends or extends pkl:test, itself or through other local files, and is not abstract.
func IsTest(file string) bool {
	text, _ := document.ReadFile(file) // What cannot be read amends nothing.
	text = document.Text(text)
	for _, parent := range lineage(file, string(text)) {
		if parent == "pkl:test" {
			return !scan.Source(string(text)).IsAbstract
		}
	}
	return false
}

// A suite is one run of a test module. Its tests share what they evaluate, as under pkl test.
type suite struct {
	engine *Engine
	run    *link.Run
	// expected has the examples as they should be, and expectedURI is empty if there is no such file.
	expected                  engine.File
	expectedURI, expectedName string
	// rewritten returns that file as it would be written now, or nothing if an example fails.
	rewritten func() []engine.File
}

// Test implements [engine.Engine] for a module that amends or extends pkl:test. Each
// fact and each example is a test, with the verdict of pkl test. No file is written.
func (e *Engine) Test(ctx context.Context, req engine.Request, wanted func(name string) bool) ([]engine.TestResult, error) {
	program, err := e.linker.Link(ctx, req)
	if err != nil {
		return nil, err
	}
	s := &suite{engine: e}
	if s.run, err = program.Start(req); err != nil {
		return nil, err
	}
	var names struct{ Facts, Examples []string }
	if err := s.decode(ctx, "names("+s.run.Entry()+")", req.LogWriter(), &names); err != nil {
		return nil, err
	}
	var expected []string
	if names.Examples != nil {
		if expected, err = s.readExpected(ctx); err != nil {
			return nil, err
		}
	}
	var results []engine.TestResult
	place := s.run.Entries()
	add := func(section, key, name string, judge func(*unit) error) {
		if wanted == nil || wanted(name) {
			u := &unit{suite: s, key: key, elements: s.run.Entry() + "." + section + "[" + scan.Quote(key) + "]"}
			results = append(results, u.result(engine.TestResult{Name: name, Pos: place(section, key)}, judge))
		}
	}
	for _, key := range names.Facts {
		add("facts", key, key, func(u *unit) error { return u.fact(ctx) })
	}
	gone := slices.DeleteFunc(slices.Clone(expected), func(key string) bool { return slices.Contains(names.Examples, key) })
	for _, key := range slices.Concat(names.Examples, gone) {
		name := key
		if slices.Contains(names.Facts, key) {
			name += " (example)"
		}
		add("examples", key, name, func(u *unit) error {
			if slices.Contains(gone, key) {
				u.outdated("there is no such example, but %s has it", s.expectedName)
				return nil
			}
			return u.example(ctx, slices.Contains(expected, key))
		})
	}
	return results, ctx.Err()
}

// ask evaluates an expression in test.pkl.
func (s *suite) ask(ctx context.Context, expr string, log io.Writer) (string, trial, error) {
	call := callOf(s.run, "test.pkl", expr)
	others := call.Module
	call.Module = func(uri string) (string, error) {
		if uri == s.expectedURI {
			return string(document.Text(s.expected.Data)), nil
		}
		return others(uri)
	}
	return s.engine.try(ctx, s.run, call, log)
}

func (s *suite) decode(ctx context.Context, expr string, log io.Writer, into any) error {
	text, _, err := s.ask(ctx, expr, log)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), into)
}

// readExpected returns the names of the examples that are expected.
func (s *suite) readExpected(ctx context.Context) (names []string, err error) {
	s.rewritten = sync.OnceValue(func() []engine.File {
		text, _, err := s.ask(ctx, "expectedFile("+s.run.Entry()+")", io.Discard)
		if err != nil { // The example at fault reports it.
			return nil
		}
		return []engine.File{{Place: s.expected.Place, Data: []byte(text)}}
	})
	if s.expected, s.expectedName, err = s.run.Beside(ctx, "-expected.pcf"); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// An evaluator keeps a module by its URI.
	s.expectedURI = fmt.Sprintf("%sexpected/%x", link.EnginePrefix, sha256.Sum256(s.expected.Data))
	err = s.decode(ctx, "expectedNames(import("+scan.Quote(s.expectedURI)+"))", io.Discard, &names)
	if failed, ok := errors.AsType[*engine.ProgramError](err); ok && failed.Cause == nil {
		return nil, engine.Failed(diag.Diagnostic{
			Pos: diag.Position{File: s.expectedName}, Message: "cannot read the expected examples; mend this file or remove it: " + failed.Diagnostics[0].Message,
		})
	}
	return names, err
}

// A unit is a fact or an example: a listing, each element of which can fail.
type unit struct {
	*suite
	engine.TestResult
	// key is its name in the module, and elements an expression for its listing.
	key, elements string
	log           strings.Builder
	// wants and gots have a field for each element that differs from another value.
	wants, gots []*document.Node
}

func (u *unit) result(named engine.TestResult, judge func(*unit) error) engine.TestResult {
	began := time.Now()
	u.TestResult = named
	u.failWith(judge(u))
	secrets := u.run.Secrets().Set
	if len(u.wants) == 1 {
		u.Compare(u.wants[0].As(""), u.gots[0].As(""), secrets)
	} else {
		u.Compare(document.NewObject(u.wants...), document.NewObject(u.gots...), secrets)
	}
	u.Failure, u.Output, u.Duration = u.Failure.Coded(diag.ProgramFailed).Hidden(secrets), u.log.String(), time.Since(began)
	return u.TestResult
}

func (u *unit) failWith(err error) {
	found := diag.List{}
	if failed, ok := errors.AsType[*engine.ProgramError](err); ok {
		found = failed.Diagnostics
	} else if err != nil {
		found = diag.List{{Message: err.Error()}}
	}
	for _, d := range found {
		if d.Pos.Line == 0 && (d.Pos.File == "" || d.Pos.File == u.Pos.File) {
			d.Pos = u.Pos
		}
		u.Failure = append(u.Failure, d)
	}
}

// outdated fails an example that would pass with another expected file.
func (u *unit) outdated(format string, args ...any) {
	u.Failure = append(u.Failure, diag.Diagnostic{Pos: u.Pos, Message: fmt.Sprintf(format, args...)})
	u.Expected = u.rewritten()
}

func (u *unit) fact(ctx context.Context) error {
	verdicts, done, err := u.ask(ctx, "fact("+u.elements+")", &u.log)
	u.report(ctx, done, verdicts, "this fact is false")
	return err
}

func (u *unit) example(ctx context.Context, isExpected bool) error {
	expected := "null"
	if isExpected {
		expected = "import(" + scan.Quote(u.expectedURI) + ").examples[" + scan.Quote(u.key) + "]"
	}
	verdicts, done, err := u.ask(ctx, "example("+u.elements+", "+expected+")", &u.log)
	if err != nil {
		return err
	}
	count := len(verdicts)
	if isExpected {
		if err := u.decode(ctx, expected+".length().toString()", io.Discard, &count); err != nil {
			return err
		}
	}
	switch {
	case strings.Contains(verdicts, "e"):
		u.report(ctx, done, strings.ReplaceAll(verdicts, "f", "t"), "")
	case u.expectedURI == "":
		u.outdated("there is no %s to compare this example with", u.expectedName)
	case !isExpected:
		u.outdated("%s does not have this example", u.expectedName)
	case count != len(verdicts):
		u.outdated("the number of this example's values is %d, but %d in %s", len(verdicts), count, u.expectedName)
		err = u.differ(ctx, expected+".toList()", u.elements+".toList()")
	case strings.Contains(verdicts, "f"):
		u.report(ctx, done, verdicts, "this example differs from "+u.expectedName)
		u.wants, u.gots, u.Expected = nil, nil, u.rewritten()
		if count == 1 {
			expected, u.elements = expected+"[0]", u.elements+"[0]"
		}
		if err = u.differ(ctx, expected, u.elements); len(u.wants) == 1 && document.Equal(u.wants[0], u.gots[0]) {
			u.Failure[0].Message += ", in the order of its members or the type of a value"
		}
	}
	return err
}

func (u *unit) differ(ctx context.Context, want, got string) error {
	text, _, err := u.ask(ctx, "bothOf("+want+", "+got+")", io.Discard)
	u.note("", []byte(text))
	return err
}

// note takes a JSON list of what is wanted and what there is.
func (u *unit) note(key string, both []byte) {
	if docs, err := document.ParseJSON(both); err == nil && len(docs) == 1 && len(docs[0].Items()) == 2 {
		u.wants, u.gots = append(u.wants, docs[0].Items()[0].As(key)), append(u.gots, docs[0].Items()[1].As(key))
	}
}

// report adds a finding for each element that has not passed.
func (u *unit) report(ctx context.Context, done trial, verdicts, message string) {
	found := u.replay(ctx, done, verdicts)
	for i, verdict := range verdicts {
		switch element := found[i]; verdict {
		case 'e':
			// An error that was caught has lost its stack.
			_, _, err := u.ask(ctx, fmt.Sprintf("written(%s[%d])", u.elements, i), io.Discard)
			if err == nil {
				err = errors.New("this failed, but not when it was tried again")
			}
			u.failWith(err)
		case 'f':
			d := diag.Diagnostic{Pos: u.Pos, Message: message}
			if at := element.at; at.Line > 0 {
				d.Pos, d.Excerpt = at.Position, diag.Excerpt{Text: at.Source, Column: at.Column}
			}
			u.Failure = append(u.Failure, d)
			u.note(fmt.Sprintf("#%d, line %d", i+1, d.Pos.Line), element.both)
		}
	}
}

// A falsehood is what a replay has found of an element that is false.
type falsehood struct {
	at   report.Place
	both []byte
}

// replay finds where the false elements are, and what they compare.
func (u *unit) replay(ctx context.Context, done trial, verdicts string) []falsehood {
	found := make([]falsehood, len(verdicts))
	var indexes []string
	for i, verdict := range verdicts {
		if verdict == 'f' {
			indexes = append(indexes, strconv.Itoa(i))
		}
	}
	if indexes == nil {
		return found
	}
	ctx, cancel := done.bound(ctx)
	defer cancel()
	again, current := u.run.Replay(link.Replay{Tested: true}), &falsehood{}
	hear := func(_ bool, text, uri string) {
		words, first, second := told(text, uri)
		switch site := again.Site(first, second); {
		case words[0] == "element" && first < len(found):
			current = &found[first]
		case words[0] == "entered" && current.at.Line == 0:
			current.at = again.Place(site, site.Member)
		case words[0] == "compared" && again.Place(site, site.Member) == current.at:
			current.both, _ = base64.StdEncoding.DecodeString(words[3]) // What is not base64 is not JSON either.
		}
	}
	_ = done.repeat(ctx, again, hear, nil, "replay("+u.elements+", List("+strings.Join(indexes, ", ")+"))") // What was heard before a failure holds.
	return found
}
