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

// SetChart adds an entry, or replaces the one with its folder. Like all edits,
// it changes nothing on disk, and keeps the comments of weft.yaml.
func (p *Project) SetChart(c Chart) error {
	i := slices.IndexFunc(p.Config.Charts, func(other Chart) bool { return other.Folder() == c.Folder() })
	if i >= 0 && c.Login == (Login{}) && c.Repository == p.Config.Charts[i].Repository {
		c.Login = p.Config.Charts[i].Login
	}
	return setEntry(p, "charts", i, c)
}

func setEntry[T Schemas | Chart](p *Project, key string, index int, entry T) error {
	return p.edit(func(root *yaml.Node) error {
		var fresh yaml.Node
		if err := fresh.Encode(entry); err != nil {
			return err
		}
		list := field(root, key)
		if len(list.Content) == 0 {
			list.Kind, list.Tag, list.Value, list.Style = yaml.SequenceNode, "!!seq", "", 0
		}
		if index < 0 || index >= len(list.Content) {
			list.Content = append(list.Content, &fresh)
			return nil
		}
		old := list.Content[index]
		for i := 0; i+1 < len(fresh.Content) && old.Kind == yaml.MappingNode; i += 2 {
			for j := 0; j+1 < len(old.Content); j += 2 {
				if old.Content[j].Value == fresh.Content[i].Value {
					fresh.Content[i], fresh.Content[i+1].LineComment = old.Content[j], old.Content[j+1].LineComment
				}
			}
		}
		fresh.HeadComment, fresh.FootComment, list.Content[index] = old.HeadComment, old.FootComment, &fresh
		return nil
	})
}

func (p *Project) edit(change func(root *yaml.Node) error) error {
	var doc yaml.Node
	var text string
	old := document.Normalize(p.Config.text)
	err := yaml.Unmarshal(old, &doc)
	if err == nil && len(doc.Content) == 1 {
		yamllayout.Spell(string(old), &doc)
		err = change(doc.Content[0])
	}
	if err == nil {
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

// field returns the value of a key in a mapping, which it adds if need be.
func field(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	value := new(yaml.Node)
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	return value
}

var dependenciesTable = regexp.MustCompile(`(?m)^[ \t]*\[dependencies\][^\n]*(\n|\z)`)

// withK8sDependency returns a kcl.mod that depends on the project's k8s package.
// Own is false if it already takes k8s from elsewhere, which is left so.
func withK8sDependency(file string, text []byte) (edited []byte, own bool, err error) {
	var mod struct {
		Dependencies map[string]any `toml:"dependencies"`
	}
	if err := toml.Unmarshal(text, &mod); err != nil {
		return nil, false, fmt.Errorf("%s: %w", file, err)
	}
	if declared, ok := mod.Dependencies["k8s"]; ok {
		table, _ := declared.(map[string]any)
		return text, table["path"] == k8sDir || table["path"] == "./"+k8sDir, nil
	}
	line := fmt.Sprintf("k8s = { path = %q }\n", k8sDir)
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
