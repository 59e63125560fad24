package project

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/pkl"
)

// ReaderCommand is the command of weft that a PklProject names as its external reader.
const ReaderCommand = "pkl-reader"

const (
	pklProjectStarter = "amends \"pkl:Project\"\n"
	lockSuffix        = ".deps.json"
	// readsBuiltins is the library that gives a step the objects of built-in kinds in their classes.
	readsBuiltins = "crossplane.contrib"
)

var readerEntry = []string{
	"// Serves Helm and Kustomize to pkl eval and pkl test.",
	`["` + pkl.ReaderScheme + `"] {`,
	`  executable = "weft"`,
	`  arguments { "` + ReaderCommand + `"; module.projectFileUri }`,
	"}",
}

func dependencyEntry(name, dir string) []string {
	return []string{fmt.Sprintf("[%q] = import(%q)", name, path.Join(dir, engines.Pkl.Manifest))}
}

func (plan *Plan) pklLibraries(ctx context.Context, c consumer, imported needs) error {
	file, saved, err := plan.manifest(c)
	if err != nil {
		return err
	}
	text := string(saved)
	// add leaves alone an entry of the user's.
	add := func(key string, entry []string, at ...string) bool {
		has, err := pkl.HasEntry(file, text, key, at...)
		if err != nil {
			plan.Warnings.Addf(diag.Position{File: Shown(file)}, strings.Join(at, "."), "cannot add %q for the stock pkl, as %v", key, err)
		} else if !has {
			text = pkl.AddEntry(text, entry, at...)
		}
		return err == nil && !has
	}
	declared, _ := pkl.References(text)
	copies := map[string][]gen.File{}
	for _, name := range plan.available(c) {
		dir := path.Join(vendoredDir, name)
		isDeclared := slices.ContainsFunc(declared, func(uri string) bool { return path.Clean(uri) == path.Join(dir, engines.Pkl.Manifest) })
		if imported[name] && add(name, dependencyEntry(name, dir), "dependencies") || isDeclared {
			if copies[name], err = plan.vendor(ctx, c, name); err != nil {
				return err
			}
		}
	}
	if folder := path.Join(c.dir, vendoredDir, readsBuiltins); copies[k8sName] != nil && copies[readsBuiltins] != nil {
		plan.packages[folder] = withK8s(copies[readsBuiltins], copies[k8sName])
	}
	// A new project has the reader before it has a program.
	isNew := plan.opts.Only == libraryDir && !disk.Exists(file)
	if imported[ReaderCommand] || c.dir == "." && (isNew || len(plan.project.Config.Charts) > 0) {
		add(pkl.ReaderScheme, readerEntry, "evaluatorSettings", "externalResourceReaders")
	}
	if text != string(saved) || len(copies) > 0 && !disk.Exists(file) {
		plan.edits[file] = withLineEndsOf(saved, []byte(text))
	}
	if len(copies) == 0 {
		return nil
	}
	lockFile := file + lockSuffix
	lock, ok := resolved(regularFile(lockFile), vendoredDir, copies)
	if !ok {
		return diag.List{{Pos: diag.Position{File: Shown(lockFile)}, Message: `it is not a lock file of Pkl's; remove it, or run "pkl project resolve"`}}
	}
	plan.edits[lockFile] = lock
	return nil
}

// withK8s returns a library that depends on the project's k8s, so that the objects which it reads are of the classes that programs import.
func withK8s(library, k8s []gen.File) []gen.File {
	manifest := manifestOf(library)
	manifest.Data = []byte(pkl.AddEntry(string(manifest.Data), dependencyEntry(k8sName, "../"+k8sName), "dependencies"))
	lock, _ := resolved(nil, "..", map[string][]gen.File{k8sName: k8s}) // There is none to be damaged.
	return append(library, gen.File{Path: manifest.Path + lockSuffix, Data: lock})
}

func manifestOf(files []gen.File) *gen.File {
	return &files[slices.IndexFunc(files, func(f gen.File) bool { return f.Path == engines.Pkl.Manifest })]
}

var packageVersion = lazy.Regexp(`(?m)^  version = "(([0-9]+)[^"]*)"`)

// resolved returns a lock file of Pkl's with the copies in dir, as pkl project resolve would record them. Its other entries stay.
func resolved(saved []byte, dir string, copies map[string][]gen.File) (text []byte, ok bool) {
	const entries = "resolvedDependencies"
	lock := document.NewObject(document.NewInt(1).As("schemaVersion"), document.NewObject().As(entries))
	if saved != nil {
		docs, err := document.ParseJSON(document.Text(saved))
		if err != nil || len(docs) != 1 || docs[0].Get(entries).Type() != document.Object {
			return nil, false
		}
		lock = docs[0]
	}
	edited := lock
	for _, name := range slices.Sorted(maps.Keys(copies)) {
		version, base := packageVersion().FindStringSubmatch(string(manifestOf(copies[name]).Data)), pkl.LibraryBase+name+"@"
		entry := document.NewObject(
			document.NewString("local").As("type"), document.NewString("project"+base+version[1]).As("uri"), document.NewString(path.Join(dir, name)).As("path"))
		edited = edited.With(entry, entries, base+version[2])
	}
	if document.Equal(lock, edited) {
		return saved, true
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, append(document.AppendJSON(nil, edited), '\n'), "", "  ") // It is valid.
	return withLineEndsOf(saved, indented.Bytes()), true
}
