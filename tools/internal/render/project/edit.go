package project

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// setEntry puts an entry at an index of a list, or at its end if that is less than zero.
func setEntry[T Schemas | Chart](p *Project, key string, index int, entry T) error {
	var fresh yaml.Node
	if err := fresh.Encode(entry); err != nil {
		return fmt.Errorf("cannot edit %s: %w", p.Config.file, err)
	}
	return p.edit(func(root *yaml.Node) {
		list := yamllayout.Ensure(root, key)
		if len(list.Content) == 0 {
			list.Kind, list.Tag, list.Value, list.Style = yaml.SequenceNode, "!!seq", "", 0
		}
		if index < 0 || index >= len(list.Content) {
			list.Content = append(list.Content, &fresh)
			return
		}
		old := list.Content[index]
		for field := range slices.Chunk(fresh.Content, 2) {
			if i := yamllayout.Index(old, field[0].Value); i >= 0 {
				field[0], field[1].LineComment = old.Content[i], old.Content[i+1].LineComment
			}
		}
		fresh.HeadComment, fresh.FootComment, list.Content[index] = old.HeadComment, old.FootComment, &fresh
	})
}

// edit changes nothing on disk, and keeps the comments of weft.yaml.
func (p *Project) edit(change func(root *yaml.Node)) error {
	var doc yaml.Node
	var text string
	old := document.Normalize(p.Config.text)
	err := yaml.Unmarshal(old, &doc)
	if err == nil && len(doc.Content) == 1 {
		yamllayout.Spell(string(old), &doc)
		change(doc.Content[0])
		text, err = yamllayout.Encode(&doc, true)
	}
	if err != nil {
		return fmt.Errorf("cannot edit %s: %w", p.Config.file, err)
	}
	config, err := parseConfig(p.Config.file, withLineEndsOf(p.Config.text, []byte(text)))
	if err == nil {
		p.Config = config
	}
	return err
}

func withLineEndsOf(model, text []byte) []byte {
	if bytes.Contains(model, []byte("\r\n")) {
		return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte("\r\n"))
	}
	return text
}

var dependenciesTable = regexp.MustCompile(`(?m)^[ \t]*\[dependencies\][^\n]*(\n|\z)`)

// withDependency returns a kcl.mod that depends on its package's copy of a library.
// Own is false if it already takes that name from elsewhere, which is left so.
func withDependency(file string, text []byte, name string) (edited []byte, own bool, err error) {
	dir := vendoredDir + "/" + name
	var mod struct {
		Dependencies map[string]any `toml:"dependencies"`
	}
	if err := toml.Unmarshal(text, &mod); err != nil {
		return nil, false, fmt.Errorf("%s: %w", file, err)
	}
	for key, declared := range mod.Dependencies {
		if table, _ := declared.(map[string]any); identifier(key) == name {
			return text, table["path"] == dir || table["path"] == "./"+dir, nil
		}
	}
	line := fmt.Sprintf("%s = { path = %q }\n", name, dir)
	at := dependenciesTable.FindIndex(text)
	if at == nil {
		return withLineEndsOf(text, slices.Concat(bytes.TrimRight(text, "\r\n"), []byte("\n\n[dependencies]\n"+line))), true, nil
	}
	return withLineEndsOf(text, slices.Concat(bytes.TrimRight(text[:at[1]], "\r\n"), []byte("\n"+line), text[at[1]:])), true, nil
}

// HasEntries reports whether the kcl.mod in dir names the files to run.
func HasEntries(dir string) bool {
	var mod struct {
		Profile struct {
			Entries []string `toml:"entries"`
		} `toml:"profile"`
	}
	_, err := toml.DecodeFile(filepath.Join(dir, engines.KCL.Manifest), &mod)
	return err == nil && len(mod.Profile.Entries) > 0
}
