package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

// A trial runs programs from the folder that the real one will be in. Only that shows
// what a type makes of a value: the server takes some that a type's checks do not.
type trial struct {
	Options
	write    gen.Printer
	comments map[*document.Node][]string
	// untyped says why resources lost their types, and lost why some cannot be written at all.
	untyped, lost diag.List
}

// settle takes the type from each resource that does not render as it was read.
// An error means that the programs could not be run.
func (t *trial) settle(ctx context.Context, resources []gen.Resource) error {
	problem, err := t.run(ctx, resources)
	if err != nil || problem == nil {
		return err
	}
	// An empty program shows whether the fault lies elsewhere, such as in a dependency.
	if _, err := t.run(ctx, nil); err != nil {
		return err
	}
	if err := t.bisect(ctx, resources); err != nil || len(t.lost) > 0 {
		return err
	}
	if problem, err = t.run(ctx, resources); problem != nil {
		t.lost.Addf(diag.Position{File: problem.Pos.File}, "", "the manifests do not render as one program; convert fewer at once")
	}
	return err
}

func (t *trial) bisect(ctx context.Context, resources []gen.Resource) error {
	problem, err := t.run(ctx, resources)
	switch half := len(resources) / 2; {
	case err != nil || problem == nil:
		return err
	case half > 0:
		return cmp.Or(t.bisect(ctx, resources[:half]), t.bisect(ctx, resources[half:]))
	case resources[0].Type == nil:
		t.lost = append(t.lost, *problem)
		return nil
	default:
		t.untyped, resources[0].Type = append(t.untyped, *problem), nil
		return t.bisect(ctx, resources)
	}
}

// run returns the first thing that goes wrong, or nil. It quotes nothing of a
// failure's report, which may show the value of a Secret.
func (t *trial) run(ctx context.Context, resources []gen.Resource) (*diag.Diagnostic, error) {
	source, _ := t.write(gen.Program{Resources: resources, Comments: t.comments})
	out, err := t.Options.run(ctx, source)
	if failed, ok := errors.AsType[*engine.ProgramError](err); err != nil && (!ok || len(resources) == 0) {
		return nil, err
	} else if ok {
		return t.blame(resources[0], resources[0].Root, "fail on it", failed.Cause), nil
	}
	variables := document.NewArray(out.Documents...).Follow(document.Route{}.Item(0)).Fields()
	for i, r := range resources {
		if n := changed(r.Root, document.NewArray(variables...).Follow(document.Route{}.Item(i))); n != nil {
			return t.blame(r, n, "change this value", nil), nil
		}
	}
	return nil, nil
}

func (t *trial) blame(r gen.Resource, n *document.Node, harm string, cause error) *diag.Diagnostic {
	culprit := "a " + t.Language.Extension() + " program"
	if r.Type != nil {
		culprit = "the type " + r.Type.Name
	}
	p := &diag.Diagnostic{Pos: n.Pos(), Field: n.Path(), Message: culprit + " would " + harm}
	if cause != nil {
		p.Message += fmt.Sprintf(": %v", cause)
	}
	return p
}

// changed returns the first value below n that got does not hold as it is, or nil.
func changed(n, got *document.Node) *document.Node {
	route, differ := document.Differ(n, got)
	if !differ {
		return nil
	}
	return cmp.Or(n.Follow(route), n.Follow(route[:max(len(route)-1, 0)]))
}

// run runs a program as if it were in its folder.
func (o Options) run(ctx context.Context, source []byte, arguments ...string) (*engine.Output, error) {
	file, err := filepath.Abs(filepath.Join(o.Dir, ".weft-convert"+o.Language.Extension()))
	if err := errors.Join(err, os.MkdirAll(o.Dir, 0o777)); err != nil {
		return nil, err
	}
	return o.Workspace.Engines.For(o.Language).Run(ctx, engine.Request{File: file, Overlay: document.Overlay{file: string(source)}, Arguments: arguments})
}
