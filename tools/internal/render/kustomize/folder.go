package kustomize

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/schemas"
)

// IsFile reports whether a file is a kustomization. Flux's own kind of that name is often in such a file too.
func IsFile(name string, read func() ([]byte, error)) bool {
	if !slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(name)) {
		return false
	}
	data, err := read()
	docs, _ := document.Read(name, data)
	return err == nil && (len(docs) == 0 || docs[0].APIVersion == "" || schemas.Group(docs[0].APIVersion) == schemas.Group(types.KustomizationVersion))
}

// Patches returns the files that a kustomization lists as patches, as it names them.
func Patches(data []byte) (files []string) {
	var k types.Kustomization
	_ = k.Unmarshal(data)                                               // Its faults are for a build to report.
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // Users still write the deprecated fields.
		files = append(files, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // Users still write the deprecated fields.
		files = append(files, string(patch))
	}
	return files
}

// A Folder is a kustomization on disk that has been read, with all that it uses.
type Folder struct {
	// Uses has the real paths of the other files that a build reads. After a Fault it may lack some.
	Uses []string
	// Fault is why it cannot be built, or empty. Warnings are complete after the build.
	Fault, Warnings diag.List

	file string
	plan *plan
}

// Open reads a kustomization. As under Flux, it may use any file of its git repository, or else of the root of opts.
func Open(ctx context.Context, opts Options, file string) *Folder {
	f, dir := &Folder{file: file}, disk.Real(filepath.Dir(file))
	f.plan = newPlan(opts, dir, engine.Call{Source: opts.Source, Warn: func(d diag.Diagnostic) { f.Warnings = append(f.Warnings, d) }})
	f.plan.shownAs, f.plan.reach = filepath.Dir(file), Reach(dir, disk.Real(opts.Root))
	f.fail(f.plan.layerAt(ctx, dir, ""))
	for _, l := range f.plan.layers[min(1, len(f.plan.layers)):] {
		f.Uses = append(f.Uses, filepath.Join(l.dir, l.file))
	}
	f.Uses = append(f.Uses, f.plan.used...)
	return f
}

// Reach returns the top of the git repository that a folder is in, or else root.
func Reach(dir, root string) string {
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if disk.Exists(at, ".git") {
			return at
		}
	}
	return root
}

// Causes returns the mistakes in the files of a build that has a Fault.
func (f *Folder) Causes() diag.List {
	if len(f.Fault) == 0 {
		return nil
	}
	return slices.Concat(f.plan.unreadable, unfit(f.plan.documents)).Filter(func(d diag.Diagnostic) bool { return disk.IsFile(d.Pos.File) })
}

// Patches returns the real paths of the kustomization's own patches.
func (f *Folder) Patches() []string {
	data, _ := f.plan.opts.Overlay.ReadFile(f.file) // The Fault says why not.
	files := Patches(data)
	for i, file := range files {
		files[i] = disk.Real(disk.Under(f.plan.root, file))
	}
	return files
}

// Build returns the manifests. It is not ok after a Fault, or for a Component, which only changes others.
func (f *Folder) Build(ctx context.Context) (manifests []*document.Node, ok bool) {
	if len(f.Fault) > 0 || f.plan.layers[0].Kind == types.ComponentKind {
		return nil, false
	}
	manifests, err := f.plan.finish(ctx, f.plan.layers[0], nil)
	f.fail(err)
	return manifests, err == nil
}

func (f *Folder) fail(err error) {
	if err == nil {
		return
	}
	d := diag.Diagnostic{Pos: diag.Position{File: f.file}}
	if at, ok := errors.AsType[*fault](err); ok && at.pos.File != "" {
		d.Pos, d.Field, d.Code, d.Fix, err = at.pos, at.field, at.code, at.fix, at.cause
	}
	switch d.Message = f.plan.reword(err).Error(); {
	case errors.Is(err, errCharts):
		d.Code, d.Message = diag.NotEvaluated, "not built, as it has charts; pipe kustomize build --enable-helm to weft validate -"
	case strings.Contains(d.Message, "external plugins disabled"):
		d.Code, d.Message = diag.NotEvaluated, "not built, as it has a plugin; pipe kustomize build --enable-alpha-plugins to weft validate -"
	}
	f.Fault = diag.List{d}
}

// Origin returns where a value of a built object is written: in the last patch or
// resource that has it. A list or an object is taken from the first, which is the resource.
func (f *Folder) Origin(object, value *document.Node) (pos diag.Position) {
	kind, name, route := object.Get("kind").Text(), object.Get("metadata", "name").Text(), value.Route()
	isScalar, longest := value.Type() < document.Array, 0
	for _, doc := range f.plan.documents {
		var found *document.Node
		// A prefix or a suffix may have been added to the name.
		if own := doc.Root.Get("metadata", "name").Text(); doc.Kind == kind && strings.Contains(name, own) && len(own) >= longest {
			if found = counterpart(doc.Root, object, route); found != nil && len(own) > longest {
				pos, longest = diag.Position{}, len(own)
			}
		} else if isScalar {
			found = operand(doc.Root, value)
		}
		if found != nil && (isScalar && document.Equal(found, value) || !isScalar && pos.File == "") {
			pos = cmp.Or(f.plan.inline[doc], found.Pos())
		}
	}
	return pos
}

// counterpart follows a route through an object and its source at once. Patches move the items of lists, so those go by their names.
func counterpart(source, object *document.Node, route document.Route) *document.Node {
	for _, step := range route {
		object = object.Follow(document.Route{step})
		if name := object.Get("name"); step.Index >= 0 && name != nil {
			step.Index = slices.IndexFunc(source.Items(), func(item *document.Node) bool { return document.Equal(item.Get("name"), name) })
		}
		source = source.Follow(document.Route{step})
	}
	return source
}

// operand returns the value in a JSON patch that sets a field of the same key.
func operand(patch, value *document.Node) (found *document.Node) {
	for _, operation := range patch.Items() {
		operation.Get("value").Any(func(n *document.Node) bool {
			sets := n != nil && (n.Key() == value.Key() || n.Parent() == operation && strings.HasSuffix(operation.Get("path").Text(), "/"+value.Key()))
			if sets && document.Equal(n, value) {
				found = n
			}
			return false
		})
	}
	return found
}

// FileIn returns the path of a folder's kustomization, or "".
func FileIn(dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if file := filepath.Join(dir, name); IsFile(file, func() ([]byte, error) { return document.ReadFile(file) }) {
			return file
		}
	}
	return ""
}
