package krm

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// An input is what was read, with all that is needed to write it again.
type input struct {
	// envelope is the ResourceList or List, and nil for a stream. Its items are not used.
	envelope *yaml.RNode
	items    []*yaml.RNode
	origins  map[*yaml.Node]*origin

	json, crlf bool
	// isFile means that a List is a resource like any other, and no envelope.
	isFile bool
	// takesLists means that a document may be a list (lists.go).
	takesLists bool
	// indent stands before the dash of each item in an envelope.
	indent string
	// header and footer are the documents of a stream that hold only comments.
	header, footer string
}

// An origin is how an item was written.
type origin struct {
	// before holds the documents of comments that precede the item in a stream.
	before string
	// text is empty if the item cannot be cut out of the input.
	text        string
	document    *yaml.Node
	fingerprint uint64
}

func (in *input) isResourceList() bool {
	return in.envelope != nil && in.envelope.GetKind() == "ResourceList"
}

func (in *input) config() *yaml.RNode {
	if in.envelope == nil {
		return nil
	}
	if config := yamllayout.Get(in.envelope.YNode(), "functionConfig"); !yamllayout.IsNull(config) && (len(config.Content) > 0 || config.Kind == yaml.ScalarNode) {
		return yaml.NewRNode(config)
	}
	return nil
}

func (in *input) add(o *origin) error {
	if in.takesLists {
		o.wrapList()
	}
	root := o.document.Content[0]
	if root.Kind != yaml.MappingNode {
		return problem(root.Line, diag.WrongType, "a resource must be an object, not %s", yamllayout.Value(root).Type())
	}
	// Passing a misspelt ResourceList through would let it pass every policy.
	if !isEnvelope(root) && yamllayout.Get(root, "functionConfig") != nil && yamllayout.Get(root, "items") != nil {
		return problem(root.Line, diag.InvalidValue, "an object with items and a functionConfig must have the kind ResourceList")
	}
	o.fingerprint = yamllayout.Fingerprint(root)
	in.items, in.origins[root] = append(in.items, yaml.NewRNode(root)), o
	return nil
}

// problem returns an error at a line of a text that [explain] has yet to name.
func problem(line int, code diag.Code, format string, args ...any) error {
	return diag.Diagnostic{Code: code, Pos: diag.Position{Line: line}, Message: fmt.Sprintf(format, args...)}
}

// explain places an error in reading. For a fault of syntax, package document has the line and advice, which kyaml lacks.
func explain(name string, data []byte, err error) diag.List {
	found := diag.Of(err).Coded(diag.Syntax)
	if code := found[0].Code; code == diag.Syntax || code == diag.DuplicateKey {
		if _, problems := document.Read(name, data); len(problems) > 0 {
			return problems
		}
	}
	found[0].Pos.File = name
	return found
}

// read returns what a text holds. The error is for [explain].
func read(data []byte, isFile, takesLists bool) (*input, error) {
	text := string(document.Text(data))
	if !utf8.ValidString(text) {
		return nil, errors.New("the text must be UTF-8")
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	if err := checkSize(text); err != nil {
		return nil, err
	}
	firstLine, _, _ := strings.Cut(text, "\n")
	in := &input{origins: map[*yaml.Node]*origin{}, crlf: strings.HasSuffix(firstLine, "\r"), isFile: isFile, takesLists: takesLists}
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		// YAML parsers refuse some JSON, and some YAML begins with a brace.
		if docs, err := document.ParseJSON([]byte(text)); err == nil {
			return in, in.readJSON(text, docs)
		}
	}
	if cut := cutItems(text); cut != nil && !isFile {
		cut.crlf = in.crlf
		return cut, nil
	}
	return in, in.readStream(text)
}

func (in *input) readJSON(text string, docs []*document.Node) error {
	if document.NewArray(docs...).Depth() > document.MaxDepth+1 {
		return tooDeep(0)
	}
	var raw struct {
		Items []json.RawMessage `json:"items"`
	}
	if root := document.ToYAML(docs[0]); len(docs) == 1 && !in.isFile && isEnvelope(root) {
		in.json = true
		if err := in.unwrap(root); err != nil {
			return err
		}
		if json.Unmarshal([]byte(text), &raw) == nil && len(raw.Items) == len(in.items) {
			for i, item := range in.items {
				in.origins[item.YNode()].text = string(raw.Items[i])
			}
		}
		return nil
	}
	dec := json.NewDecoder(strings.NewReader(text))
	for _, doc := range docs {
		var source json.RawMessage
		if err := dec.Decode(&source); err != nil {
			return err
		}
		if err := in.add(&origin{text: string(source), document: documentOf(document.ToYAML(doc))}); err != nil {
			return err
		}
	}
	return nil
}

// isSeparator reports whether text begins with the mark that begins a document.
func isSeparator(text string) bool {
	rest, ok := strings.CutPrefix(text, "---")
	return ok && (rest == "" || strings.ContainsAny(rest[:1], " \t\r\n"))
}

func (in *input) readStream(text string) error {
	var (
		start, offset, startLine, lineCount int
		comments                            strings.Builder
		aliases                             = document.NewExpander("", len(text))
	)
	flush := func() error {
		part := text[start:offset]
		doc, err := parse(part, startLine, aliases)
		if start, startLine = offset, lineCount; err != nil || doc == nil {
			comments.WriteString(part)
			return err
		}
		o := &origin{before: comments.String(), text: part, document: doc}
		if comments.Reset(); len(in.items) == 0 {
			in.header, o.before = o.before, ""
		}
		return in.add(o)
	}
	for line := range strings.Lines(text) {
		if isSeparator(line) {
			if err := flush(); err != nil {
				return err
			}
		}
		offset, lineCount = offset+len(line), lineCount+1
	}
	if err := flush(); err != nil {
		return err
	}
	in.footer = comments.String()
	if len(in.items) == 1 && !in.isFile && isEnvelope(in.items[0].YNode()) {
		root := in.items[0].YNode()
		in.items = nil
		return in.unwrap(root)
	}
	return nil
}

func isEnvelope(root *yaml.Node) bool {
	kind := yamllayout.Text(root, "kind")
	return kind == "ResourceList" || kind == "List" && yamllayout.Get(root, "items") != nil
}

// unwrap takes the items of an envelope that was parsed whole.
func (in *input) unwrap(root *yaml.Node) error {
	in.envelope = yaml.NewRNode(root)
	items := yamllayout.Get(root, "items")
	if yamllayout.IsNull(items) {
		return nil
	}
	if items.Kind != yaml.SequenceNode {
		return problem(items.Line, diag.WrongType, "items must be a list, not %s", yamllayout.Value(items).Type())
	}
	for _, item := range items.Content {
		if err := in.add(&origin{document: documentOf(item)}); err != nil {
			return err
		}
	}
	return nil
}

// parse returns the one document in text, which begins after the given number of
// lines, or nil if it is empty.
func parse(text string, linesBefore int, aliases *document.Expander) (*yaml.Node, error) {
	// The parser takes CRLF in a comment for two line ends.
	text = strings.ReplaceAll(text, "\r\n", "\n")
	var doc yaml.Node
	dec := yaml.NewDecoder(strings.NewReader(text))
	err := dec.Decode(&doc)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	if err == nil {
		if err = dec.Decode(new(yaml.Node)); err == nil {
			err = problem(linesBefore+1, diag.Syntax, "documents must be separated by ---")
		}
	}
	if !errors.Is(err, io.EOF) {
		if linesBefore > 0 { // Have the parser name the line of the whole input.
			return parse(strings.Repeat("\n", linesBefore)+text, 0, aliases)
		}
		return nil, err
	}
	if doc.Content[0].ShortTag() == yaml.NodeTagNull {
		return nil, nil
	}
	yamllayout.Spell(text, &doc)
	return &doc, settle(&doc, aliases, linesBefore)
}
