// Package scalars holds what the functions that treat resources as untyped text
// share: their ConfigMap, a walk over fields, and writing text into a scalar.
package scalars

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/diag"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/yamllayout"
)

// Data returns the data of a ConfigMap, or of any other config that has some. The config
// may be nil, and a null value is empty. If keys are given, any other is an error.
func Data(config *yaml.RNode, keys ...string) (map[string]string, error) {
	data := map[string]string{}
	if config.IsNilOrEmpty() {
		return data, nil
	}
	field := config.Field("data")
	if kind := config.GetKind(); kind != "ConfigMap" && field == nil {
		return nil, fmt.Errorf("the functionConfig must be a ConfigMap, not %q", kind)
	}
	if field == nil || field.Value.IsTaggedNull() {
		return data, nil
	}
	if field.Value.YNode().Kind != yaml.MappingNode {
		return nil, fmt.Errorf("data of %s %s must be an object", config.GetKind(), config.GetName())
	}
	for entry := range slices.Chunk(field.Value.Content(), 2) {
		switch key, value := entry[0].Value, entry[1]; {
		case len(keys) > 0 && !slices.Contains(keys, key):
			return nil, fmt.Errorf("unknown key %q; the keys are %s", key, strings.Join(keys, ", "))
		case value.Kind != yaml.ScalarNode:
			return nil, fmt.Errorf("data.%s must be a string", key)
		case value.ShortTag() == yaml.NodeTagNull:
			data[key] = ""
		default:
			data[key] = value.Value
		}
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
	_, wasBool := yamllayout.OldBool(n)
	wasString := n.ShortTag() == yaml.NodeTagString && !wasBool
	if n.Kind != yaml.ScalarNode {
		n.Kind, n.Content, n.Style = yaml.ScalarNode, nil, 0
	}
	n.Value, n.Tag, n.Style = text, "", n.Style&^yaml.TaggedStyle
	if n.Style == 0 && (text == "" || text == "<<") {
		n.Style = yaml.DoubleQuotedStyle
	}
	if _, isBool := yamllayout.OldBool(n); wasString || !isBool {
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

// Result returns a finding about a field of an item, or about all of it if path is empty.
func Result(item *yaml.RNode, severity diag.Severity, path, message string) diag.Result {
	ref := krm.RefOf(item)
	r := diag.Result{Message: message, Severity: severity, Resource: &ref, File: krm.FileOf(item)}
	if path != "" {
		r.Field = &diag.ResultField{Path: path}
	}
	return r
}

// Fault returns err with the file, the resource and the field that it is about.
func Fault(item *yaml.RNode, path string, err error) error {
	place := item.GetKind() + " " + item.GetName()
	if file := krm.FileOf(item); file != nil {
		place = file.Path + ": " + place
	}
	return fmt.Errorf("%s: %s: %w", place, path, err)
}
