package krm

import (
	"bytes"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/yamllayout"
)

// ReadAnyFile is [ReadFile] for a file in which a document may be a list, such
// as a JSON patch. As in kpt, the list becomes the one field of an object, which
// can carry annotations.
func ReadAnyFile(name string, data []byte) (*Stream, error) { return readFile(name, data, true) }

// wrapList makes a document that is a list an object, which its text does not spell.
func (o *origin) wrapList() {
	if list := o.document.Content[0]; list.Kind == yaml.SequenceNode {
		key := yaml.NewStringRNode(yaml.BareSeqNodeWrappingKey).YNode()
		o.document.Content[0], o.text = &yaml.Node{Kind: yaml.MappingNode, Line: list.Line, Content: []*yaml.Node{key, list}}, ""
	}
}

// UnwrapLists undoes, in the text of a file, what [ReadAnyFile] does to lists.
func UnwrapLists(data []byte, asJSON bool) ([]byte, error) {
	if !bytes.Contains(data, []byte(yaml.BareSeqNodeWrappingKey)) {
		return data, nil
	}
	stream, err := ReadStream(data)
	if err != nil {
		return nil, err
	}
	placed := make([]Placed, stream.Len())
	for i, item := range stream.Items() {
		placed[i] = Placed{Item: item, Index: i}
		if list := yamllayout.Get(item.YNode(), yaml.BareSeqNodeWrappingKey); list != nil && list.Kind == yaml.SequenceNode && len(item.Content()) == 2 {
			key := item.Content()[0]
			list.HeadComment, list.FootComment = key.HeadComment, key.FootComment
			placed[i] = Placed{Item: yaml.NewRNode(list), Index: -1, Wide: stream.IsWide(i)}
		}
	}
	return stream.Write(placed, asJSON)
}
