package document

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/weft/weft/internal/diag"
)

// Aliases may add this many values to a text, so that the work stays in
// proportion to the input. A long string counts as several values.
const (
	aliasAllowance = 1_000
	aliasesPerByte = 10
	maxAliasValues = 1_000_000
	bytesPerValue  = 32
)

// An Expander replaces the aliases and merge keys of parsed YAML by what they stand for,
// so that every value has one place, and changing one never changes another.
type Expander struct {
	file         string
	limit, spent int
	// inside has what the aliases in each anchor have cost, or less than zero while it is being expanded.
	inside map[*yaml.Node]int
	// output takes << for a plain key if its value is a scalar, since Pkl prints such a key bare.
	output bool
}

// NewExpander returns an expander for the documents of a text of the given size, which share a limit.
func NewExpander(file string, size int) *Expander {
	return &Expander{file: file, limit: min(aliasAllowance+aliasesPerByte*size, maxAliasValues), inside: map[*yaml.Node]int{}}
}

// Expand changes the nodes at and below n. The error is a [diag.Diagnostic].
func (e *Expander) Expand(n *yaml.Node) error {
	if n.Kind == yaml.AliasNode {
		if e.inside[n.Alias] < 0 {
			return e.errorAt(n, diag.Syntax, "the alias *%s is inside its own anchor", n.Value)
		}
		// An anchor comes before its aliases, so it has been expanded.
		least := e.spent + e.inside[n.Alias] // kubectl counts even what a merge drops.
		target := e.clone(n.Alias)
		if e.spent = max(e.spent, least); e.spent > e.limit {
			return e.errorAt(n, diag.Limit, "aliases expand to more than %d values, the limit for a document of this size", e.limit)
		}
		n.Kind, n.Style, n.Tag, n.Value, n.Content, n.Alias = target.Kind, target.Style, target.Tag, target.Value, target.Content, target.Alias
		return nil
	}
	if n.Anchor != "" {
		n.Anchor, e.inside[n] = "", -1
		defer func(before int) { e.inside[n] = e.spent - before }(e.spent)
	}
	for _, c := range n.Content {
		if err := e.Expand(c); err != nil {
			return err
		}
	}
	if n.Kind == yaml.MappingNode && slices.ContainsFunc(n.Content, isMergeKey) {
		return e.merge(n)
	}
	return nil
}

// clone leaves out comments. It keeps Alias, in which package yamllayout notes how a scalar is spelt.
func (e *Expander) clone(n *yaml.Node) *yaml.Node {
	e.spent += 1 + len(n.Value)/bytesPerValue
	out := &yaml.Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: n.Value, Alias: n.Alias, Line: n.Line, Column: n.Column}
	for i := 0; i < len(n.Content) && e.spent <= e.limit; i++ {
		out.Content = append(out.Content, e.clone(n.Content[i]))
	}
	return out
}

func isMergeKey(n *yaml.Node) bool { return n.Tag == "!!merge" && n.Value == "<<" }

// merge applies the << keys of a mapping. As in kubectl, and unlike in the YAML specification,
// the last field wins, even a merged one over one that is written. Of a list of sources, the first does.
func (e *Expander) merge(n *yaml.Node) error {
	var (
		fields  [][2]*yaml.Node
		last    = map[string]int{}
		written = map[string]*yaml.Node{}
	)
	put := func(key, value *yaml.Node, isMerged bool) {
		name := keyName(key)
		// A key that is written twice stays so, for the reader to report.
		if i, ok := last[name]; ok && isMerged {
			fields[i][0] = nil
		} else if ok {
			fields[i][0] = written[name]
		}
		if fields, last[name] = append(fields, [2]*yaml.Node{key, value}), len(fields); !isMerged {
			written[name] = key
		}
	}
	for field := range slices.Chunk(n.Content, 2) {
		if !isMergeKey(field[0]) || e.output && field[1].Kind == yaml.ScalarNode {
			put(field[0], field[1], false)
			continue
		}
		sources, start := field[1:], len(fields)
		if field[1].Kind == yaml.SequenceNode {
			sources = field[1].Content
		}
		for _, source := range sources {
			if source.Kind != yaml.MappingNode {
				return e.errorAt(source, diag.Syntax, "only objects can be merged with <<")
			}
			own := len(fields)
			for merged := range slices.Chunk(source.Content, 2) {
				if i, ok := last[keyName(merged[0])]; !ok || i < start || i >= own {
					put(merged[0], merged[1], true)
				}
			}
		}
	}
	n.Content = nil
	for _, field := range fields {
		if field[0] != nil {
			n.Content = append(n.Content, field[:]...)
		}
	}
	return nil
}

// keyName leaves a key that JSON cannot hold for the reader to report.
func keyName(key *yaml.Node) string {
	name, _ := resolveKey(key)
	return name
}

func (e *Expander) errorAt(n *yaml.Node, code diag.Code, format string, args ...any) error {
	return diag.Diagnostic{Code: code, Pos: diag.Position{File: e.file, Line: n.Line, Column: n.Column}, Message: fmt.Sprintf(format, args...)}
}
