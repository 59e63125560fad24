package krm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// A Stream is a file of resources, with all that is needed to write it again.
// It never changes, so goroutines can share one.
type Stream struct {
	in   *input
	data []byte
}

// ReadFile reads a YAML or JSON file. The error is a [diag.List], whose positions have its name.
func ReadFile(name string, data []byte) (*Stream, error) { return readFile(name, data, false) }

// ReadStream is [ReadFile] for a text that has no name.
func ReadStream(data []byte) (*Stream, error) { return ReadFile("input", data) }

// NewStream returns the stream of a new file.
func NewStream() *Stream { return &Stream{in: &input{}} }

// Edit returns a file in which change has edited each resource. One that stays the same keeps its bytes.
func Edit(name string, data []byte, change func(*yaml.Node) error) ([]byte, error) {
	stream, err := ReadFile(name, data)
	if err != nil {
		return nil, err
	}
	return stream.Edit(path.Ext(name) == ".json" || bytes.HasPrefix(data, []byte(`{"`)), change)
}

// Edit is [Edit] for a file that has been read.
func (s *Stream) Edit(asJSON bool, change func(*yaml.Node) error) ([]byte, error) {
	placed := make([]Placed, s.Len())
	for i, item := range s.Items() {
		if err := change(item.YNode()); err != nil {
			return nil, err
		}
		placed[i] = Placed{Item: item, Index: i}
	}
	return s.Write(placed, asJSON)
}

func readFile(name string, data []byte, takesLists bool) (*Stream, error) {
	in, err := read(data, true, takesLists)
	if err != nil {
		return nil, explain(name, data, err)
	}
	for root, o := range in.origins {
		// A comment above a document must follow its resource, also into another file.
		if head := o.document.HeadComment; head != "" && len(root.Content) > 0 {
			first := root.Content[0]
			first.HeadComment, o.document.HeadComment = head+"\n\n"+first.HeadComment, ""
			o.fingerprint = yamllayout.Fingerprint(root)
		}
	}
	return &Stream{in, data}, nil
}

// Len returns the number of resources.
func (s *Stream) Len() int { return len(s.in.items) }

// Items returns copies of the resources.
func (s *Stream) Items() []*yaml.RNode {
	items := make([]*yaml.RNode, len(s.in.items))
	for i, item := range s.in.items {
		items[i] = item.Copy()
	}
	return items
}

// A Placed is a resource and the index of the document whose place it takes.
// Any other index means that it is new.
type Placed struct {
	Item  *yaml.RNode
	Index int
	// Wide indents the lists of a new resource below their keys.
	Wide bool
}

// IsWide reports whether a document indents lists below their keys.
func (s *Stream) IsWide(index int) bool {
	return isWide(s.in.origins[s.in.items[index].YNode()].text)
}

// Write returns the file with these resources. One that has the values and the
// comments of the document in its place keeps that one's bytes; any other keeps
// its list indentation, line ends, blank lines and anchors.
func (s *Stream) Write(placed []Placed, asJSON bool) ([]byte, error) {
	out := *s.in
	out.origins = make(map[*yaml.Node]*origin, len(placed))
	items := make([]*yaml.RNode, len(placed))
	untouched := len(placed) == len(s.in.items)
	for i, p := range placed {
		items[i] = p.Item
		o, kept := &origin{document: documentOf(p.Item.YNode())}, false
		if p.Index >= 0 && p.Index < len(s.in.items) {
			old := s.in.items[p.Index]
			*o = *s.in.origins[old.YNode()]
			if kept = same(old, p.Item); kept {
				items[i] = old
			} else {
				doc := *o.document
				doc.Content = []*yaml.Node{p.Item.YNode()}
				o.document = &doc
				if text, ok := o.laidOut(old.YNode(), p.Item.YNode()); ok {
					o.text, o.fingerprint = out.lineEnds(text), yamllayout.Fingerprint(p.Item.YNode())
				}
			}
		}
		if o.text == "" && p.Wide {
			text, err := yamllayout.Encode(o.document, true)
			if err != nil {
				return nil, err
			}
			o.text, o.fingerprint = out.lineEnds(text), yamllayout.Fingerprint(p.Item.YNode())
		}
		if asJSON && !kept {
			var text bytes.Buffer
			if err := json.Indent(&text, document.AppendJSON(nil, yamllayout.Value(p.Item.YNode())), "", "  "); err != nil {
				return nil, err
			}
			o.text, o.fingerprint = out.lineEnds(text.String()+"\n"), yamllayout.Fingerprint(p.Item.YNode())
		}
		out.origins[items[i].YNode()] = o
		untouched = untouched && kept && p.Index == i
	}
	if untouched {
		return s.data, nil
	}
	data, err := out.writeStream(items)
	if bom := []byte(document.BOM); bytes.HasPrefix(s.data, bom) {
		data = append(bom, data...)
	}
	return data, err
}

// same ignores styles, which another program's printer may have changed, and
// empty annotations, which go with an orchestrator's own.
func same(old, item *yaml.RNode) bool {
	if yamllayout.Fingerprint(old.YNode()) == yamllayout.Fingerprint(item.YNode()) {
		return true
	}
	metadata := yamllayout.Get(old.YNode(), "metadata")
	if notes := yamllayout.Get(metadata, "annotations"); notes != nil && len(notes.Content) == 0 || metadata != nil && len(metadata.Content) == 0 {
		if old = old.Copy(); yaml.ClearEmptyAnnotations(old) != nil {
			return false
		}
	}
	return yamllayout.Equal(old.YNode(), item.YNode()) &&
		yamllayout.Value(old.YNode()).String() == yamllayout.Value(item.YNode()).String() &&
		slices.Equal(commentWords(nil, old.YNode()), commentWords(nil, item.YNode()))
}

func commentWords(words []string, n *yaml.Node) []string {
	words = append(words, strings.Fields(n.HeadComment+" "+n.LineComment)...)
	for _, c := range n.Content {
		words = commentWords(words, c)
	}
	return append(words, strings.Fields(n.FootComment)...)
}

// ReadOutput reads what a function printed: a ResourceList, a List or a stream.
func ReadOutput(data []byte) (items []*yaml.RNode, results []diag.Result, err error) {
	in, err := read(data, false, false)
	if err != nil {
		return nil, nil, explain("stdout", data, err)
	}
	if in.envelope == nil {
		if len(in.items) == 0 {
			// Taking this for an empty list would delete every file.
			return nil, nil, errors.New("it is empty")
		}
		return in.items, nil, nil
	}
	reported := yamllayout.Get(in.envelope.YNode(), "results")
	if old := yamllayout.Get(reported, "items"); old != nil {
		reported = old
	}
	if reported != nil && len(reported.Content) > 0 {
		if err := reported.Decode(&results); err != nil {
			return nil, nil, fmt.Errorf("results: %w", err)
		}
	}
	return in.items, results, nil
}
