package kcl

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/kcl/internal/kclmod"
	"github.com/weft/weft/kcl/internal/link"
	"github.com/weft/weft/kcl/internal/load"
)

// filePlugin, with the number of a source file after it, replaces the file module there.
const filePlugin = "weft_file_"

// strayFileFunction matches the functions of the modules json, yaml and crypto that
// open files. The host cannot answer for them, so a confined program cannot name one.
var strayFileFunction = lazy.Regexp(`\b(dump_to_file|dump_all_to_file|filesha256|filesha512|fileblake3)\b`)

// findStray spares most texts the expression, which is slow on a large package.
func findStray(text string) []int {
	if !strings.Contains(text, "_to_file") && !strings.Contains(text, "filesha") && !strings.Contains(text, "fileblake") {
		return nil
	}
	return strayFileFunction().FindStringIndex(text)
}

// fileImport matches all that may be an import of the file module, be it in a string or a comment.
// The parser goes on after a stray token, so anything but a word may stand between the two.
var fileImport = lazy.Regexp(`import[^A-Za-z0-9_]+file\b`)

// A copied is a file in the cell.
type copied struct {
	*load.File
	text string
}

// confine copies the program to a cell, and makes that the source. The cell has
// only files that the jail allowed, and no links, and an import cannot climb above
// its package's root. The file module is the other way out of the runtime, so
// each import of it becomes that of a plugin, which the host answers. A program that
// is not run as it is on disk has a cell too, with or without a jail.
func (p *plan) confine() error {
	for _, override := range p.Settings.Overrides {
		if p.Jail != nil && (fileImport().MatchString(override) || strayFileFunction().MatchString(override)) {
			return errors.New("an override of a confined program cannot use files")
		}
	}
	p.cell = filepath.Join(p.dir, "cell")
	for i, file := range p.Files {
		text := file.Text
		if at := findStray(text); at != nil && p.Jail != nil {
			return engine.Refused("to call "+text[at[0]:at[1]], diag.Diagnostic{
				Pos:     p.lineAt(file, at[0]),
				Message: fmt.Sprintf("a confined program cannot name %s, which opens files; to hash one, use file.read", text[at[0]:at[1]]),
			})
		}
		for _, in := range slices.Backward(file.Imports) {
			if in.Path != "file" {
				continue
			}
			plugin := pluginPrefix + filePlugin + strconv.Itoa(i)
			if !in.Aliased {
				plugin += " as file"
			}
			text = text[:in.Start] + plugin + text[in.End:]
		}
		if p.Jail != nil && fileImport().MatchString(text) {
			p.doubtful = append(p.doubtful, copied{file, text})
		}
		source := &p.source.Files[i]
		source.Path, source.Root, source.Text = p.inCell(file.Path), p.inCell(file.Root), text
		if err := link.WriteFile(source.Path, text); err != nil {
			return err
		}
	}
	for root := range p.Roots {
		if err := link.WriteFile(filepath.Join(p.inCell(root), kclmod.FileName), ""); err != nil {
			return err
		}
	}
	for name, dir := range p.Packages {
		p.source.Packages[name] = p.inCell(dir)
	}
	return nil
}

// refuseLookups fails for a program that may call net.fqdn, which asks a name server. The files of a package share their imports.
func (p *plan) refuseLookups() error {
	const member = "fqdn"
	var names []string
	for _, file := range p.Files {
		for _, in := range file.Imports {
			if in.Path == "net" && !slices.Contains(names, in.Name) {
				names = append(names, in.Name)
			}
		}
	}
	if names == nil || !slices.ContainsFunc(p.Files, func(file *load.File) bool { return strings.Contains(file.Text, member) }) {
		return nil
	}
	for _, file := range p.Files {
		for _, name := range names {
			if at := link.Reaches(file.Text, name, member); at >= 0 {
				return engine.Refused(confine.Network, diag.Diagnostic{Pos: p.lineAt(file, at), Message: "net.fqdn would ask a name server"})
			}
		}
	}
	return nil
}

func (p *plan) lineAt(file *load.File, offset int) diag.Position {
	return diag.Position{File: p.named(file.Path), Line: 1 + strings.Count(file.Text[:offset], "\n")}
}

func (p *plan) inCell(path string) string {
	if p.cell == "" {
		return path
	}
	return filepath.Join(p.cell, path[len(filepath.VolumeName(path)):])
}

// vouch asks the runtime's parser about each file that still seems to import the
// file module, as one does that says so in a string. So the wall does not rest on
// package link reading every text as the runtime does.
func (r *run) vouch(call caller) error {
	for _, file := range r.doubtful {
		var parsed api.ParseFileResult
		if err := call("ParseFile", &api.ParseFileArgs{Path: r.inCell(file.Path), Source: file.text}, &parsed); err != nil {
			return err
		}
		// Within a string of the tree, these quotes would be escaped.
		if strings.Contains(parsed.AstJson, `"rawpath":"file"`) || strings.Count(parsed.AstJson, `"type":"Import"`) > len(file.Imports) {
			return engine.Failed(diag.Diagnostic{Pos: diag.Position{File: r.named(file.Path)}, Message: "a confined program must write each import plainly, on a line of its own"})
		}
	}
	return nil
}
