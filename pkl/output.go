package pkl

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"
)

// escapeMark begins a string that wire.pkl has put in base64.
const escapeMark = "weft-escaped-"

// readOutput takes apart what render.pkl gives: a line of JSON, and then the program's text.
func readOutput(result string, write func(string, []byte) error) ([]*document.Node, error) {
	line, text, _ := strings.Cut(result, "\n")
	var header struct {
		Escaped bool              `json:"escaped"`
		Files   map[string][]byte `json:"files"`
	}
	if err := json.Unmarshal([]byte(line), &header); err != nil {
		return nil, fmt.Errorf("cannot read output.files: %w", err)
	}
	// JSON is not quite a subset of YAML: it allows more characters in a string.
	docs, err := document.ParseJSON([]byte(text))
	if err != nil {
		if docs, err = document.Parse("", []byte(text)); err != nil {
			return nil, fmt.Errorf("cannot read the program's output as YAML or JSON: %w", err)
		}
	}
	if header.Escaped && strings.Contains(text, escapeMark) {
		docs = document.NewArray(docs...).Rebuild(unescape).Items()
	}
	return docs, writeFiles(header.Files, write)
}

func unescape(_ *document.Node, children []*document.Node) []*document.Node {
	for i, c := range children {
		key := unescapeText(c.Key())
		if c.Type() == document.String {
			c = document.NewString(unescapeText(c.Text()))
		}
		children[i] = c.As(key)
	}
	return children
}

func unescapeText(text string) string {
	if encoded, ok := strings.CutPrefix(text, escapeMark); ok {
		if data, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			return string(data)
		}
	}
	return text
}

// writeFiles checks every path before it hands over any file.
func writeFiles(files map[string][]byte, write func(string, []byte) error) error {
	names, seen := slices.Sorted(maps.Keys(files)), map[string]bool{".": true}
	for _, name := range names {
		if !filepath.IsLocal(filepath.FromSlash(name)) || seen[path.Clean(name)] {
			return fmt.Errorf("%q in output.files is not a file of its own inside the output folder", name)
		}
		seen[path.Clean(name)] = true
	}
	for _, name := range names {
		if err := write(path.Clean(name), files[name]); err != nil {
			return err
		}
	}
	return nil
}
