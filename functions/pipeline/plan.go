package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/google/shlex"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/expr"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/suggest"
)

// A step is a function of a Kptfile, ready to run.
type step struct {
	*kptfile.Function
	validates bool
	// image is the full name, or empty for exec.
	image    string
	function krm.Function
	// external means that the function is a program or a container.
	external bool
	programs map[*expr.Source]*expr.Program
	// config, if set, is what a command line gave. Such a step is in no Kptfile.
	config *yaml.RNode

	// What the expressions gave, once the step has run.
	skipped  bool
	settings []setting
	// What came of it. The failure still has its secrets.
	reached bool
	results []diag.Result
	failure error
	// slips are warnings of what is probably misspelt in the step.
	slips diag.List
}

func (r *Renderer) plan(packages []*kptfile.Package) (map[*kptfile.Function]*step, error) {
	var problems diag.List
	steps := map[*kptfile.Function]*step{}
	for _, p := range packages {
		for i, f := range p.Kptfile.Functions() {
			s := &step{Function: f, validates: i >= len(p.Kptfile.Pipeline.Mutators), programs: map[*expr.Source]*expr.Program{}}
			if err := r.find(s); err != nil {
				field := "image"
				if f.Exec != "" {
					field = "exec"
				}
				problems = append(problems, f.Problem(field, "", "%v", err))
			}
			steps[f], problems = s, append(problems, r.compile(s)...)
		}
	}
	return steps, problems.Err()
}

func (r *Renderer) compile(s *step) (problems diag.List) {
	add := func(e *expr.Source, want expr.Want) {
		if e == nil {
			return
		}
		program, err := expr.PackageEnv().Compile(*e, want)
		s.programs[e], problems = program, append(problems, diag.Of(err)...)
	}
	add(s.When, expr.WantBool)
	for _, e := range s.ConfigMapExprs {
		add(e.KeyExpr, expr.WantString)
		add(e.ValueExpr, expr.WantString)
	}
	for _, e := range s.ConfigExprs {
		add(e.ValueExpr, expr.WantAny)
		if _, err := splitPath(e.Path); err != nil {
			problems.Addf(e.ValueExpr.Pos, s.Field, "%v", err)
		}
	}
	return problems
}

var (
	// An image must never be taken for a flag of the container engine.
	imagePattern = lazy.Regexp(`^\w[\w./:@-]*$`)
	tagPattern   = lazy.Regexp(`^\w[\w.-]*$`)
)

func (r *Renderer) find(s *step) error {
	if s.Exec != "" {
		args, err := shlex.Split(s.Exec)
		switch {
		case r.opts.Wasm:
			return noWasm(s.Exec)
		case err != nil || len(args) == 0:
			return fmt.Errorf("exec %q is not a command with balanced quotes", s.Exec)
		case r.dry && isOwnProgram(args):
			s.function, _ = r.builtIn(ownImage)
			return nil
		case r.dry:
			s.external, s.function = true, s.passOver
			return nil
		case !r.opts.AllowExec:
			return fmt.Errorf("exec %q runs a program with your rights; if you trust the package, pass --allow-exec", s.Exec)
		}
		s.external, s.function = true, func(ctx context.Context, list *krm.List) error { return r.runProgram(ctx, list, args) }
		return nil
	}
	if s.Image == contextImage {
		s.image, s.function = s.Image, PackageContext
		return nil
	}
	s.image = r.fullName(s.Image, s.Tag)
	if !imagePattern().MatchString(s.image) {
		return fmt.Errorf("%q is not the name of an image", s.image)
	}
	if f, ok := r.builtIn(s.image); ok {
		s.function = f
		return nil
	}
	if r.opts.Wasm {
		return noWasm(s.image)
	}
	if s.Tag != "" && !tagPattern().MatchString(s.Tag) {
		return fmt.Errorf("the tag of a container image must be one version, not the range %q", s.Tag)
	}
	meant := r.meantImage(s)
	if meant != "" {
		s.slip("image", "is not built into Weft", diag.ValueFix(s.Image, meant))
	}
	if r.dry {
		s.external, s.function = true, s.passOver
		return nil
	}
	engine, err := r.engine()
	if err != nil && len(r.opts.Mounts) > 0 {
		return fmt.Errorf("with --mount, the image %s needs a container engine: %w", s.image, err)
	} else if err != nil {
		return fmt.Errorf("the image %s is not built into Weft and needs a container engine: %w%s", s.image, err, suggest.Offer(meant))
	}
	s.external, s.function = true, func(ctx context.Context, list *krm.List) error { return r.runContainer(ctx, list, engine, s.image) }
	return nil
}

func (r *Renderer) builtIn(image string) (krm.Function, bool) {
	if r.opts.Lookup == nil || len(r.opts.Mounts) > 0 {
		return nil, false
	}
	if f, ok := r.opts.Lookup(image); ok {
		return f, true
	}
	// A bare name, such as weft-krm, may be at home outside kpt's catalog.
	return r.opts.Lookup(strings.TrimPrefix(image, defaultImagePrefix+"/"))
}

func noWasm(name string) error {
	return fmt.Errorf("%s is not built into Weft, which cannot run WebAssembly; if it is a container or a program, leave out --allow-alpha-wasm", name)
}

func (r *Renderer) prefixed(image string) string {
	if strings.Contains(image, "/") {
		return image
	}
	return strings.TrimSuffix(cmp.Or(r.opts.ImagePrefix, defaultImagePrefix), "/") + "/" + image
}

// fullName gives an image its prefix and its tag. A range stands for the newest.
func (r *Renderer) fullName(image, tag string) string {
	image = r.prefixed(image)
	last := strings.LastIndex(image, "/")
	if end := strings.IndexAny(image[last:], ":@"); end >= 0 {
		if tag == "" {
			return image
		}
		image = image[:last+end]
	}
	if !tagPattern().MatchString(tag) {
		tag = "latest"
	}
	return image + ":" + tag
}
