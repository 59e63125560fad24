package variants

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
)

// child returns the node at a path of keys, or nil.
func child(n *yaml.Node, keys ...string) *yaml.Node {
	if len(keys) == 0 || n == nil {
		return n
	}
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if n.Content[i].Value == keys[0] {
			return child(n.Content[i+1], keys[1:]...)
		}
	}
	return nil
}

func textAt(n *yaml.Node, keys ...string) string {
	if n = child(n, keys...); n != nil {
		return n.Value
	}
	return ""
}

// ensure returns the node at a path of keys, which it makes if there is none of that kind.
func ensure(n *yaml.Node, kind yaml.Kind, keys ...string) *yaml.Node {
	if len(keys) > 1 {
		n = ensure(n, yaml.MappingNode, keys[:len(keys)-1]...)
	}
	key := keys[len(keys)-1]
	c := child(n, key)
	if c == nil {
		c = &yaml.Node{}
		n.Content = append(n.Content, &yaml.Node{}, c)
		setText(n.Content[len(n.Content)-2], key)
	}
	if c.Kind != kind {
		*c = yaml.Node{Kind: kind}
	}
	return c
}

func setText(n *yaml.Node, value string) {
	if n.Value == value && n.Tag == yaml.NodeTagString {
		return
	}
	n.Kind, n.Tag, n.Value, n.Style = yaml.ScalarNode, yaml.NodeTagString, value, 0
	if value == "<<" || yaml.IsValueNonString(value) { // Kubernetes reads YAML 1.1, in which "no" is false.
		n.Style = yaml.DoubleQuotedStyle
	}
}

func put(n *yaml.Node, value string, keys ...string) {
	setText(ensure(n, yaml.ScalarNode, keys...), value)
}

func putAll(n *yaml.Node, values map[string]string, keys ...string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		put(ensure(n, yaml.MappingNode, keys...), values[key], key)
	}
}

func remove(n *yaml.Node, key string) {
	for i := 0; n != nil && n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			n.Content = slices.Delete(n.Content, i, i+2)
			return
		}
	}
}

func removeEmpty(n *yaml.Node, key string) {
	if c := child(n, key); c != nil && len(c.Content) == 0 {
		remove(n, key)
	}
}

// rewrite lets change edit each resource of a file. One that stays the same keeps its bytes.
func rewrite(files kptfile.Files, name string, change func(*yaml.Node) error) error {
	stream, err := krm.ReadStream(files[name])
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	var placed []krm.Placed
	for i, item := range stream.Items() {
		if err := change(item.YNode()); err != nil {
			return err
		}
		placed = append(placed, krm.Placed{Item: item, Index: i})
	}
	files[name], err = stream.Write(placed, path.Ext(name) == ".json")
	return err
}
