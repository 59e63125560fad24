package convert

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/source"
	"github.com/weft/weft/tools/internal/render/kustomize"
)

// A stack is the kustomizations of an input, as they are to be written.
type stack struct {
	*input
	opts   Options
	layers []gen.Layer
	// byFile has the index of each layer, and built what kustomize makes of each that no other uses.
	byFile map[string]int
	built  map[int][]*document.Node
}

// readStack returns nil if the input has no kustomization. Of a folder with one, it takes only what that builds.
func readStack(ctx context.Context, opts Options) (*stack, error) {
	var files, loose []string
	for _, path := range opts.Paths {
		if file := kustomize.FileIn(path); file != "" {
			path = file
		}
		if !disk.Exists(path) {
			loose = append(loose, path)
			continue
		}
		inputs, _ := source.Inputs(ctx, []string{path}, source.Options{}) // They are read again if there is no kustomization.
		for _, in := range inputs {
			if kustomize.IsFile(in.File(), func() ([]byte, error) { return in.Read(ctx) }) {
				files = append(files, in.File())
			} else if docs, _ := newInput().parse(ctx, in); len(docs) > 0 {
				loose = append(loose, in.File())
			}
		}
	}
	if len(files) == 0 {
		return nil, nil
	}
	s := &stack{input: newInput(), opts: opts, byFile: map[string]int{}, built: map[int][]*document.Node{}}
	folders, isUsed := make([]*kustomize.Folder, len(files)), map[string]bool{}
	for i, file := range files {
		folders[i] = kustomize.Open(ctx, opts.Workspace.KustomizeOptions(), file)
		for _, used := range folders[i].Uses {
			isUsed[used] = true
		}
	}
	for i, file := range files {
		if isUsed[disk.Real(file)] {
			continue
		}
		manifests, ok := folders[i].Build(ctx)
		if err := folders[i].Fault.Err(); err != nil {
			return nil, err
		} else if !ok {
			return nil, fmt.Errorf("%s is a Component that no kustomization here uses", file)
		}
		top, err := s.add(ctx, file)
		if err != nil {
			return nil, err
		}
		// As the kustomize command does, unless it is told otherwise.
		if k := s.layers[top].Kustomization; k.Get("sortOptions") == nil {
			s.layers[top].Kustomization = k.With(document.NewString("legacy"), "sortOptions", "order")
		}
		s.layers[top].IsOverlay, s.built[top] = true, manifests
	}
	if i := slices.IndexFunc(loose, func(file string) bool { return !isUsed[disk.Real(file)] }); i >= 0 {
		return nil, fmt.Errorf("%s is in no kustomization; name only the kustomizations, and convert the rest by itself", loose[i])
	}
	return s, nil
}

// add appends a kustomization after its bases, and returns its index.
func (s *stack) add(ctx context.Context, file string) (int, error) {
	if i, ok := s.byFile[disk.Real(file)]; ok {
		return i, nil
	}
	k, resources, err := kustomize.Rebase(file, s.opts.Workspace.Project.Root)
	if err != nil {
		return 0, err
	}
	if text, err := document.ReadFile(file); err == nil {
		byLine, _ := commentsByLine(text)
		for _, field := range k.Fields() {
			attach(field, byLine, s.comments)
		}
	}
	dir := filepath.Dir(file)
	layer := gen.Layer{Name: filepath.Base(disk.Real(dir)), Kustomization: k}
	for _, path := range resources {
		if disk.IsDir(path) {
			base, err := s.add(ctx, kustomize.FileIn(path))
			if err != nil {
				return 0, err
			}
			layer.Parts = append(layer.Parts, gen.Part{Index: base, IsLayer: true})
			continue
		}
		first := len(s.docs)
		if err := s.read(ctx, []string{path}, nil); err != nil {
			return 0, err
		}
		for i := first; i < len(s.docs); i++ {
			layer.Parts = append(layer.Parts, gen.Part{Index: i})
		}
	}
	for at := filepath.Dir(disk.Real(dir)); slices.ContainsFunc(s.layers, func(l gen.Layer) bool { return l.Name == layer.Name }); at = filepath.Dir(at) {
		layer.Name = filepath.Base(at) + "-" + layer.Name
	}
	s.layers, s.byFile[disk.Real(file)] = append(s.layers, layer), len(s.layers)
	return len(s.layers) - 1, nil
}

// library returns how a Pkl program reaches knit's modules.
func (s *stack) library() string {
	dir := filepath.Join(s.opts.Workspace.Project.Root, "knit")
	if relative, err := filepath.Rel(disk.Real(s.opts.Dir), disk.Real(dir)); err == nil && disk.Exists(dir, "kustomize.pkl") {
		return filepath.ToSlash(relative)
	}
	return "@knit"
}

// try runs the program for each overlay, and fails unless it gives what kustomize builds.
func (s *stack) try(ctx context.Context, program []byte) error {
	for i, layer := range s.layers {
		if !layer.IsOverlay {
			continue
		}
		out, err := s.opts.run(ctx, program, gen.OverlayArgument+"="+layer.Name)
		if err != nil {
			return fmt.Errorf("the program for %s fails, so nothing is written; in a project, weft generate renews its library: %w", layer.Name, err)
		}
		got := map[objects.ID]*document.Node{}
		for _, o := range document.NewArray(out.Documents...).Follow(document.Route{}.Item(0).Field(engine.Items)).Items() {
			got[objects.IDOf(objects.Named(o))] = o
		}
		for _, want := range s.built[i] {
			id := objects.IDOf(objects.Named(want))
			if route, differ := document.Differ(s.comparable(want), s.comparable(got[id])); differ || len(got) != len(s.built[i]) {
				return diag.List{{Object: objects.Named(want), Field: route.String(), Message: "the program for " + layer.Name + " would not render what kustomize builds, so nothing is written"}}
			}
		}
	}
	return nil
}

// comparable leaves out the nulls that a Pkl class cannot write, which have got their warnings.
func (s *stack) comparable(object *document.Node) *document.Node {
	if s.opts.Language != engines.Pkl {
		return object
	}
	return object.Rebuild(func(parent *document.Node, children []*document.Node) []*document.Node {
		return slices.DeleteFunc(children, func(n *document.Node) bool { return parent.Type() == document.Object && n.Type() == document.Null })
	})
}

// note says how to choose among several overlays, or is empty.
func (s *stack) note() string {
	var names []string
	for _, layer := range s.layers {
		if layer.IsOverlay {
			names = append(names, layer.Name)
		}
	}
	if len(names) < 2 {
		return ""
	}
	return fmt.Sprintf("choose an overlay with -D %s=NAME, or in a target's arguments: %s", gen.OverlayArgument, strings.Join(names, ", "))
}
