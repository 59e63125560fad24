package krm

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/engine"
)

// valueOf reads a node that holds no aliases. As in kyaml, a bare yes is a string.
func valueOf(n *yaml.Node) engine.Value {
	switch n.Kind {
	case yaml.MappingNode:
		fields := make(engine.Map, 0, len(n.Content)/2)
		for field := range slices.Chunk(n.Content, 2) {
			fields = append(fields, engine.Entry{Key: field[0].Value, Value: valueOf(field[1])})
		}
		return fields
	case yaml.SequenceNode:
		list := make(engine.List, len(n.Content))
		for i, c := range n.Content {
			list[i] = valueOf(c)
		}
		return list
	}
	switch n.ShortTag() {
	case yaml.NodeTagNull:
		return engine.Null{}
	case yaml.NodeTagBool:
		return engine.Bool(strings.EqualFold(n.Value, "true"))
	case yaml.NodeTagInt:
		if i := int64(0); n.Decode(&i) == nil {
			return engine.Int(i)
		}
		fallthrough
	case yaml.NodeTagFloat:
		if f := 0.0; n.Decode(&f) == nil && !math.IsInf(f, 0) && !math.IsNaN(f) {
			return engine.Float(f)
		}
	}
	return engine.String(n.Value)
}

func nodeOf(v engine.Value) *yaml.Node {
	tag := yaml.NodeTagNull
	switch v := v.(type) {
	case engine.Map:
		n := &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}
		for _, e := range v {
			n.Content = append(n.Content, stringNode(e.Key), nodeOf(e.Value))
		}
		return n
	case engine.List:
		n := &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq}
		for _, item := range v {
			n.Content = append(n.Content, nodeOf(item))
		}
		return n
	case engine.String:
		return stringNode(string(v))
	case engine.Bool:
		tag = yaml.NodeTagBool
	case engine.Int:
		tag = yaml.NodeTagInt
	case engine.Float:
		tag = yaml.NodeTagFloat
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: string(engine.AppendJSON(nil, v))}
}

// plainWord matches text that no reader takes for another type: it is too long for a boolean.
var plainWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[A-Za-z][\w./-]{5,}$|^(name|kind|spec|data|image)$`)
})

// stringNode quotes what weft render would, so that YAML 1.1 reads a string too.
func stringNode(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: s}
	if !plainWord().MatchString(s) {
		if text, err := engine.FormatYAML([]engine.Value{engine.String(s)}); err != nil || text[0] == '"' {
			n.Style = yaml.DoubleQuotedStyle
		}
	}
	return n
}

func isNull(v engine.Value) bool {
	_, null := v.(engine.Null)
	return null || v == nil
}

// get follows keys through objects, and returns nil where there is no such field.
func get(v engine.Value, keys ...string) engine.Value {
	for _, key := range keys {
		fields, _ := v.(engine.Map)
		v = fields.Get(key)
	}
	return v
}

func textAt(v engine.Value, keys ...string) string {
	s, _ := get(v, keys...).(engine.String)
	return string(s)
}

// with returns a copy of v in which the field at keys has a value, or is gone if that is nil.
func with(v, value engine.Value, keys ...string) engine.Value {
	if len(keys) == 0 {
		return value
	}
	if value == nil && get(v, keys...) == nil {
		return v
	}
	fields, _ := v.(engine.Map)
	value = with(fields.Get(keys[0]), value, keys[1:]...)
	fields = slices.Clone(fields)
	switch i := slices.IndexFunc(fields, func(e engine.Entry) bool { return e.Key == keys[0] }); {
	case i < 0:
		return append(fields, engine.Entry{Key: keys[0], Value: value})
	case value == nil:
		return slices.Delete(fields, i, i+1)
	default:
		fields[i].Value = value
		return fields
	}
}

func describe(v engine.Value) string {
	switch v.(type) {
	case engine.Map:
		return "an object"
	case engine.List:
		return "a list"
	case engine.String:
		return "a string"
	case engine.Bool:
		return "a boolean"
	case engine.Int, engine.Float:
		return "a number"
	default:
		return "null"
	}
}
