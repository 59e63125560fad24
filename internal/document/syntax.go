package document

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The parser gives no line for a fault on its first, so the text begins on its second.
const paddingLines = 1

const templateHint = "; if this is a template, render it first"

// decodeYAML parses one document. It returns nil if there is none.
func decodeYAML(text []byte) (*yaml.Node, error) {
	// kubectl ends an open last line, which shows in a block scalar there.
	ending := "\n"
	if bytes.HasSuffix(text, []byte(ending)) {
		ending = ""
	}
	decoder := yaml.NewDecoder(strings.NewReader("\n" + string(text) + ending))
	var doc, extra yaml.Node
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// The parser stops at the end of the root value, and would lose what follows it.
	if err := decoder.Decode(&extra); err == nil {
		return nil, errors.New("a document separator must begin a line")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return doc.Content[0], nil
}

var yamlErrorPrefix = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// yamlError places and words an error of the parser.
func (p Part) yamlError(err error) *tree {
	message, reported := err.Error(), 1
	if m := yamlErrorPrefix.FindStringSubmatch(message); m != nil {
		message = message[len(m[0]):]
		if line, err := strconv.Atoi(m[1]); err == nil {
			reported = max(line-paddingLines, 1)
		}
	}
	if strings.Contains(message, "exceeded max depth") {
		t := p.newTree()
		t.stop(p.pos(p.line+reported-1, 0), tooDeep(t.maxDepth))
		return t
	}
	// The parser quotes the name, which may be a password that begins with a star.
	if strings.HasPrefix(message, "unknown anchor ") {
		message = "an alias names an unknown anchor; quote text that begins with *"
	}
	line, upTo := faultyLine(p.text, reported, err)
	return syntaxError(p.pos(p.line+line-1, 0), "invalid YAML: "+message+likelyCause(upTo))
}

// likelyCause explains a fault on the last line of text, if it is a familiar one.
func likelyCause(text []byte) string {
	text = bytes.TrimSuffix(text, []byte("\n"))
	line := string(bytes.TrimLeft(text[bytes.LastIndexByte(text, '\n')+1:], " "))
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return "; the content is binary, UTF-32, or UTF-16 without a byte order mark: save it as UTF-8"
	case strings.Contains(line, "{{"):
		return templateHint
	case strings.HasPrefix(line, "\t"):
		return "; indent with spaces, not tabs"
	case strings.HasPrefix(line, "```"):
		return "; remove the Markdown fence"
	case strings.HasPrefix(line, "<<<<<<<"), strings.HasPrefix(line, "======="), strings.HasPrefix(line, ">>>>>>>"):
		return "; resolve the merge conflict"
	case bytes.Contains(text, []byte(":\u00a0")), bytes.Contains(text, []byte("\n\u00a0")):
		return "; the text has no-break spaces (U+00A0) where YAML needs plain ones"
	case bytes.HasPrefix(text, []byte("//")), bytes.Contains(text, []byte("\n//")):
		return "; neither YAML nor JSON has // comments"
	default:
		return ""
	}
}

// searchBudget is the number of bytes that may be parsed again to place one error.
const searchBudget = 32 << 20

// faultyLine returns the line at which text starts to fail with err, and the
// text as far as that. The parser itself names the start of the enclosing block,
// which in a CRD can be thousands of lines earlier, or no line at all.
func faultyLine(text []byte, reported int, err error) (int, []byte) {
	ends := []int{0}
	for line := range bytes.Lines(text) {
		ends = append(ends, ends[len(ends)-1]+len(line))
	}
	spent := 0
	failsBy := func(line int) bool {
		if spent += ends[line]; spent > searchBudget {
			return false
		}
		_, again := decodeYAML(text[:ends[line]])
		return again != nil && again.Error() == err.Error()
	}
	// The fault is at the reported line if something was left open there, and
	// otherwise a little before the place where the parser stopped reading.
	low := min(reported, len(ends)-1)
	high := low
	if !failsBy(low) {
		high = max(low, min(linesRead(text), len(ends)-1))
	}
	for step := 1; low+1 < high; {
		if line := max(high-step, (low+high)/2); failsBy(line) {
			high, step = line, 2*step
		} else {
			low = line
		}
	}
	return high, text[:ends[high]]
}

// linesRead returns how many lines of text the parser takes before it fails.
func linesRead(text []byte) int {
	r := &lineReader{rest: text}
	for decoder := yaml.NewDecoder(r); ; {
		if decoder.Decode(new(yaml.Node)) != nil {
			taken := text[:len(text)-len(r.rest)]
			return 1 + bytes.Count(bytes.TrimSuffix(taken, []byte("\n")), []byte("\n"))
		}
	}
}

// A lineReader keeps the parser from reading further ahead than it must.
type lineReader struct {
	rest []byte
}

// Read implements [io.Reader].
func (r *lineReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		return 0, io.EOF
	}
	next := r.rest[:min(len(p), len(r.rest))]
	if i := bytes.IndexByte(next, '\n'); i >= 0 {
		next = next[:i+1]
	}
	r.rest = r.rest[len(next):]
	return copy(p, next), nil
}
