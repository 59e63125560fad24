package krm

import (
	"bytes"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// ReadAnyStream is [ReadStream] for a file in which a document may be a list, such
// as a JSON patch. As in kpt, the list becomes the one field of an object, which
// can carry annotations.
func ReadAnyStream(data []byte) (*Stream, error) {
	stream, problem := ReadStream(data)
	if problem == nil || checkSize(string(data)) != nil {
		return stream, problem
	}
	reader := kio.ByteReader{Reader: bytes.NewReader(data), WrapBareSeqNode: true, OmitReaderAnnotations: true, DisableUnwrapping: true}
	items, err := reader.Read()
	if err != nil {
		return nil, problem
	}
	documents, wrapped := make([]Document, len(items)), false
	for i, item := range items {
		wrapped = wrapped || child(item.YNode(), yaml.BareSeqNodeWrappingKey) != nil
		if documents[i].Text, err = encode(item.YNode(), string(data)); err != nil {
			return nil, problem
		}
	}
	if stream, err = ReadStream(Join(documents)); err != nil || !wrapped {
		return nil, problem
	}
	stream.data = data
	return stream, nil
}

// UnwrapLists undoes, in the text of a file, what [ReadAnyStream] does to lists.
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
		if list := child(item.YNode(), yaml.BareSeqNodeWrappingKey); list != nil && list.Kind == yaml.SequenceNode && len(item.Content()) == 2 {
			key := item.Content()[0]
			list.HeadComment, list.FootComment = key.HeadComment, key.FootComment
			placed[i] = Placed{Item: yaml.NewRNode(list), Index: -1, Wide: stream.IsWide(i)}
		}
	}
	return stream.Write(placed, asJSON)
}
