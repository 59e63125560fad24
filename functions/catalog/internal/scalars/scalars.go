// Package scalars holds what the functions that treat resources as untyped text
// share: their ConfigMap, a walk over fields, and writing text into a scalar.
package scalars

import (
	"fmt"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// Value returns a config for [document.Decode], which then places its problems by their paths alone.
func Value(config *yaml.RNode) *document.Node {
	return document.Rooted(yamllayout.Value(config.YNode()))
}

// Data decodes the data of a ConfigMap, or of any other config that has some. The config may be nil.
func Data[T any](config *yaml.RNode) (data T, _ error) {
	if config.IsNilOrEmpty() {
		return data, nil
	}
	field := Value(config).Get("data")
	if kind := config.GetKind(); kind != "ConfigMap" && field == nil {
		return data, fmt.Errorf("the functionConfig must be a ConfigMap, not %q", kind)
	}
	if err := document.Decode(field, &data, document.AnyScalar).Err(); err != nil {
		return data, fmt.Errorf("%s: %w", yamllayout.Named(config.YNode()), err)
	}
	return data, nil
}

// A Visitor is given a field or a list element, whose key is nil.
type Visitor func(path string, key, value *yaml.Node) error

// Walk visits all that is in an item, parents first, but for the orchestrator's annotations.
func Walk(item *yaml.RNode, visit Visitor) error { return walk(item.YNode(), "", visit) }

func walk(n *yaml.Node, path string, visit Visitor) error {
	for i, value := range n.Content {
		var key *yaml.Node
		var below string
		if n.Kind == yaml.MappingNode {
			if i%2 == 0 {
				continue
			}
			if key = n.Content[i-1]; path == "metadata.annotations" && krm.Tracks(key.Value) {
				continue
			}
			below = strings.TrimPrefix(path+"."+key.Value, ".")
		} else {
			below = path + "[" + strconv.Itoa(i) + "]"
		}
		if err := visit(below, key, value); err != nil {
			return err
		}
		if err := walk(value, below, visit); err != nil {
			return err
		}
	}
	return nil
}

// Put makes n a scalar with the type that YAML gives to text. One that is quoted stays a string,
// and so does any string that becomes a word such as no, which only some readers take for a boolean.
func Put(n *yaml.Node, text string) {
	wasString := n.ShortTag() == yaml.NodeTagString && !yamllayout.IsOldBool(n)
	if n.Kind != yaml.ScalarNode {
		n.Kind, n.Content, n.Style = yaml.ScalarNode, nil, 0
	}
	n.Value, n.Tag, n.Style = text, "", n.Style&^yaml.TaggedStyle
	if n.Style == 0 && (text == "" || text == "<<") {
		n.Style = yaml.DoubleQuotedStyle
	}
	if wasString || !yamllayout.IsOldBool(n) {
		n.Tag = n.ShortTag()
	}
}

// CommentList sets the line comment of a list. It follows [], and the key of any
// longer list, which must be in block style to leave room for it.
func CommentList(key, list *yaml.Node, comment string) {
	if len(list.Content) == 0 {
		key.LineComment, list.LineComment, list.Style = "", comment, yaml.FlowStyle
	} else {
		key.LineComment, list.LineComment, list.Style = comment, "", 0
	}
}

// Fault returns err with the file, the resource and the field that it is about.
func Fault(item *yaml.RNode, path string, err error) error {
	place := yamllayout.Named(item.YNode()).String()
	if file := krm.FileOf(item); file != nil {
		place = file.Path + ": " + place
	}
	return fmt.Errorf("%s: %s: %w", place, path, err)
}
