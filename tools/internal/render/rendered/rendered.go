// Package rendered lays manifests out as one file each, and compares that with a folder.
package rendered

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/builtin"
)

// maxName leaves room for a suffix under the 255 bytes that file systems allow.
const maxName = 200

// An identity is what makes two manifests one object in a cluster.
type identity struct {
	group, kind, namespace, name string
	generated                    bool // The name is a generateName, or absent.
}

func identify(manifest engine.Value) identity {
	text := func(m engine.Map, key string) string {
		s, _ := m.Get(key).(engine.String)
		return string(s)
	}
	fields, _ := manifest.(engine.Map)
	metadata, _ := fields.Get("metadata").(engine.Map)
	apiVersion := text(fields, "apiVersion")
	id := identity{group: apiVersion[:max(strings.IndexByte(apiVersion, '/'), 0)], kind: text(fields, "kind"), namespace: text(metadata, "namespace"), name: text(metadata, "name")}
	if id.name == "" {
		id.name, id.generated = text(metadata, "generateName"), true
	}
	return id
}

func (id identity) String() string {
	return id.kind + " " + strings.TrimPrefix(id.namespace+"/"+id.name, "/")
}

// CheckIdentities returns a [diag.List] of the objects that a program yields twice.
func CheckIdentities(program string, manifests []engine.Value) error {
	var problems diag.List
	first := map[identity]int{}
	for i, m := range manifests {
		id := identify(m)
		if earlier, ok := first[id]; ok && !id.generated {
			problems.Addf(diag.Position{File: program}, id.String(), "manifests %d and %d are the same object, but differ at %s",
				earlier+1, i+1, strings.TrimPrefix(firstDifference(manifests[earlier], m), "."))
		} else {
			first[id] = i
		}
	}
	return problems.Err()
}

func firstDifference(a, b engine.Value) string {
	x, isMapA := a.(engine.Map)
	y, isMapB := b.(engine.Map)
	if !isMapA || !isMapB {
		return ""
	}
	for _, e := range append(slices.Clip(x), y...) {
		if p, q := x.Get(e.Key), y.Get(e.Key); string(engine.AppendJSON(nil, p)) != string(engine.AppendJSON(nil, q)) {
			return "." + e.Key + firstDifference(p, q)
		}
	}
	return ".the order of their keys"
}

// Files returns a file for each manifest, called [NAMESPACE_]KIND[.GROUP]_NAME.yaml.
// The group is left out for Kubernetes' own. A name depends on no other manifest,
// unless two would be equal.
func Files(manifests []engine.Value) ([]output.File, error) {
	files := make([]output.File, len(manifests))
	taken, repeats := map[string]bool{}, map[string]int{}
	for i, m := range manifests {
		data, err := engine.FormatYAML([]engine.Value{m})
		if err != nil {
			return nil, err
		}
		stem := identify(m).stem()
		for base := stem; taken[stem]; {
			repeats[base]++
			stem = fmt.Sprintf("%s_%d", base, repeats[base]+1)
		}
		taken[stem], files[i] = true, output.File{Path: stem + ".yaml", Data: data}
	}
	return files, nil
}

func (id identity) stem() string {
	kind := strings.ToLower(id.kind)
	if !builtin.IsGroup(id.group) {
		kind += "." + id.group
	}
	stem := strings.Trim(escape(id.namespace)+"_"+escape(kind)+"_"+escape(id.name), "_")
	if len(stem) > maxName {
		return fmt.Sprintf("%s-%.8x", stem[:maxName], sha256.Sum256([]byte(stem)))
	}
	return stem
}

// escape keeps what is safe, and distinct, on every file system.
func escape(text string) string {
	var b strings.Builder
	for i, c := range []byte(text) {
		if c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '-' || c == '.' && i > 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02x", c)
		}
	}
	return b.String()
}

// Diff returns a unified diff from dir to files, without secrets. It is empty if dir is up to date.
func Diff(dir string, files []output.File) ([]byte, error) {
	changes, err := output.Diff(dir, files)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	// Files that stay are compared too, as a changed one may repeat their secrets.
	byPath := map[string]conceal.Change{}
	for _, f := range files {
		byPath[f.Path] = conceal.Change{Name: f.Path, Old: f.Data, New: f.Data}
	}
	for _, c := range changes {
		if c.Path == output.RecordName {
			continue
		}
		name := filepath.Join(dir, filepath.FromSlash(c.Path))
		change := conceal.Change{Name: c.Path, From: name, To: name, New: byPath[c.Path].New}
		if c.Action == output.Create {
			change.From = "/dev/null"
		} else if change.Old, err = os.ReadFile(name); err != nil {
			return nil, err
		}
		if c.Action == output.Remove {
			change.To = "/dev/null"
		}
		byPath[c.Path] = change
	}
	sorted := slices.SortedFunc(maps.Values(byPath), func(a, b conceal.Change) int { return strings.Compare(a.Name, b.Name) })
	return slices.Concat(conceal.Diff(sorted)...), nil
}

// WriteEach writes files from the current folder, as pkl eval -m does.
func WriteEach(files []output.File) error {
	for _, f := range files {
		if err := output.Replace(filepath.FromSlash(f.Path), f.Data); err != nil {
			return err
		}
	}
	return nil
}
