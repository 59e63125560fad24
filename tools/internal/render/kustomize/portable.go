package kustomize

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// portable returns YAML whose values survive a JSON patch, for which kustomize prints a resource and parses it again.
// That is data itself unless it has a block of text that would be misprinted. Faults are for kustomize to judge.
func portable(data []byte) []byte {
	if !bytes.ContainsAny(data, "|>") {
		return data
	}
	var err error
	var docs []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(document.Normalize(data))); err == nil; {
		doc := &yaml.Node{}
		if err = decoder.Decode(doc); err == nil {
			docs = append(docs, doc)
		}
	}
	if !errors.Is(err, io.EOF) || !slices.ContainsFunc(docs, func(doc *yaml.Node) bool { return yamllayout.Portable(doc) != doc }) {
		return data
	}
	if _, problems := document.Read("", data); len(problems) > 0 {
		return data
	}
	yamllayout.Spell(string(document.Normalize(data)), docs...)
	texts := make([]string, len(docs))
	for i, doc := range docs {
		if texts[i], err = yamllayout.Encode(yamllayout.Portable(doc), false); err != nil {
			return data
		}
	}
	return []byte(strings.Join(texts, "---\n"))
}
