package kustomize

import (
	"errors"
	"fmt"
	"math"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/engine"
)

// settings returns a kustomization without the fields that a program left
// unset, and with each patch that it gave as data turned into text.
func settings(value engine.Value) engine.Value {
	switch value := value.(type) {
	case engine.List:
		list := make(engine.List, len(value))
		for i, item := range value {
			list[i] = settings(item)
		}
		return list
	case engine.Map:
		fields := engine.Map{}
		for _, field := range value {
			switch field.Value.(type) {
			case engine.Null:
				continue
			case engine.Map, engine.List:
				if field.Key == "patch" {
					field.Value = patchText(field.Value)
				}
			}
			fields = append(fields, engine.Entry{Key: field.Key, Value: settings(field.Value)})
		}
		return fields
	}
	return value
}

func patchText(patch engine.Value) engine.String {
	// YAML is better, as kustomize takes a scalar's quotes for its type.
	if text, err := engine.FormatYAML([]engine.Value{patch}); err == nil {
		return engine.String(text)
	}
	return engine.String(engine.AppendJSON(nil, patch))
}

// nodeValue keeps the order of keys, and reads scalars as kustomize does when it prints.
func nodeValue(n *yaml.Node) (engine.Value, error) {
	switch n.Kind {
	case yaml.AliasNode:
		return nodeValue(n.Alias)
	case yaml.MappingNode:
		fields := make(engine.Map, 0, len(n.Content)/2)
		seen := make(map[string]bool, len(n.Content)/2)
		for i := 0; i+1 < len(n.Content); i += 2 {
			key := n.Content[i].Value
			if seen[key] {
				return nil, fmt.Errorf("the key %q appears twice", key)
			}
			seen[key] = true
			value, err := nodeValue(n.Content[i+1])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", key, err)
			}
			fields = append(fields, engine.Entry{Key: key, Value: value})
		}
		return fields, nil
	case yaml.SequenceNode:
		list := make(engine.List, len(n.Content))
		for i, item := range n.Content {
			var err error
			if list[i], err = nodeValue(item); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	return scalarValue(n)
}

func scalarValue(n *yaml.Node) (engine.Value, error) {
	// A patch keeps the quotes of the value that it replaces, and they make a string.
	if tag := n.ShortTag(); tag == yaml.NodeTagString || tag == "!!timestamp" || n.Style != 0 && n.Style&(yaml.TaggedStyle|yaml.FlowStyle) == 0 {
		return engine.String(n.Value), nil
	}
	var value any
	if err := n.Decode(&value); err != nil {
		return nil, err
	}
	switch number := value.(type) {
	case uint64:
		return nil, errors.New("the number is too large for a manifest")
	case float64:
		if math.IsInf(number, 0) || math.IsNaN(number) {
			return nil, fmt.Errorf("%s is not a number that a manifest can hold", n.Value)
		}
	}
	return engine.FromGo(value), nil
}
