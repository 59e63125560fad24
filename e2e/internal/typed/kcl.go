package typed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/e2e/internal/literal"
	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/e2e/internal/stock"
	"github.com/weft/weft/gen"
)

// The names that a package is imported under. Neither is its own.
const (
	importName      = "imported"
	otherImportName = "another_name"
)

// kclLoaded gives output to a program that only loads something.
const kclLoaded = "\nloaded = True\n"

type kclPackage struct {
	folder
	kcl *stock.KCL
}

// OpenKCL returns the KCL package in dir.
func OpenKCL(dir string, kcl *stock.KCL) (Package, error) {
	f, err := openFolder(dir, ".k")
	return &kclPackage{folder: f, kcl: kcl}, err
}

func (p *kclPackage) run(ctx context.Context, name, source string) (object.Map, error) {
	out, err := p.kcl.Run(ctx, stock.KCLProgram{Source: source, Packages: map[string]string{name: p.dir}})
	if err != nil {
		return nil, err
	}
	return object.ParseJSON([]byte(out))
}

// Compile imports each file alone, each folder alone, and then all the folders
// together under each of two names.
func (p *kclPackage) Compile(ctx context.Context) error {
	compile := func(name string, paths ...string) error {
		var source strings.Builder
		for i, file := range paths {
			module := strings.ReplaceAll(path.Join(name, strings.TrimSuffix(file, ".k")), "/", ".")
			fmt.Fprintf(&source, "import %s as m%d\n", module, i)
		}
		for i, file := range paths { // KCL does not compile what nothing uses.
			if declared := p.declaredIn(file); declared != "" {
				fmt.Fprintf(&source, "_use%d = lambda { m%[1]d.%s }\n", i, declared)
			}
		}
		if _, err := p.run(ctx, name, source.String()+kclLoaded); err != nil {
			return fmt.Errorf("cannot compile:\n%s%w", &source, err)
		}
		return nil
	}
	var folders []string
	for _, file := range p.sources {
		folders = append(folders, path.Dir(file))
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)

	// A later step would only repeat the errors of an earlier one.
	if err := checkEach(p.sources, func(file string) error { return compile(importName, file) }); err != nil {
		return err
	}
	if err := checkEach(folders, func(dir string) error { return compile(otherImportName, dir) }); err != nil {
		return err
	}
	return errors.Join(compile(importName, folders...), compile(otherImportName, folders...))
}

var declaration = regexp.MustCompile(`(?m)^schema ([A-Za-z]\w*)[:(]|^(?:type )?([A-Za-z]\w*) = `)

// declaredIn returns a public name of a source or of a folder, or "" if it has none.
func (p *kclPackage) declaredIn(module string) string {
	for _, file := range p.sources {
		if file != module && path.Dir(file) != module {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(p.dir, filepath.FromSlash(file))) // CheckFormat reports one that cannot be read.
		if found := declaration.FindSubmatch(text); found != nil {
			return string(found[1]) + string(found[2])
		}
	}
	return ""
}

// mangledName matches an attribute's name that the formatter rewrites as invalid KCL.
var mangledName = regexp.MustCompile(`(?m)^    (r"|".*\\[uU]).*"\??: `)

func (p *kclPackage) CheckFormat(ctx context.Context) error {
	return checkEach(p.sources, func(file string) error {
		return p.checkFormat(file, func(source string) (string, error) {
			if mangledName.MatchString(source) {
				return source, nil
			}
			return p.kcl.Format(ctx, file, source)
		})
	})
}

// try relies on this: an error anywhere fails a whole KCL program, so a program
// of many objects that runs has accepted each, but one that fails says nothing
// of any. Objects that should pass go in together, and the rest one at a time.
func (p *kclPackage) try(ctx context.Context, trials []*trial) {
	p.together(ctx, trials, false)
	for len(trials) > 0 {
		entry := trials[0].entry
		n := 1
		for n < len(trials) && trials[n].entry == entry {
			n++
		}
		p.tryKind(ctx, entry, trials[:n])
		trials = trials[n:]
	}
}

func (p *kclPackage) tryKind(ctx context.Context, entry gen.IndexEntry, trials []*trial) {
	probe := kclImport(entry) + "schema Probe:\n    value?: m." + entry.Name + "\n" + kclLoaded
	_, err := p.run(ctx, importName, probe)
	var valid []*trial
	for _, t := range trials {
		switch {
		case err != nil:
			t.settle(probe, nil, blame("the kind's module does not load", err))
		case t.Verdict.Valid():
			valid = append(valid, t)
		default:
			p.together(ctx, []*trial{t}, true)
		}
	}
	p.together(ctx, valid, true)
}

// together runs trials in one program, and halves it until each error has one
// owner. With typed unset it runs them as dicts, to check the literals.
func (p *kclPackage) together(ctx context.Context, trials []*trial, typed bool) {
	if len(trials) == 0 || ctx.Err() != nil {
		return
	}
	variables, err := p.run(ctx, importName, kclProgram(trials, typed))
	if half := len(trials) / 2; err != nil && half > 0 {
		p.together(ctx, trials[:half], typed)
		p.together(ctx, trials[half:], typed)
		return
	}
	for i, t := range trials {
		source, rendered := kclProgram(trials[i:i+1], typed), variables[kclVariable(i)]
		if typed {
			t.settle(source, rendered, err)
		} else if err := checkControl(literal.Fields(t.Object), rendered, err); err != nil {
			t.settle(source, nil, err)
		}
	}
}

func kclImport(e gen.IndexEntry) string {
	return "import " + importName + "." + e.Module + " as m\n\n"
}

func kclVariable(i int) string { return "object" + strconv.Itoa(i+1) }

func kclProgram(trials []*trial, typed bool) string {
	var b strings.Builder
	schema := ""
	if typed {
		b.WriteString(kclImport(trials[0].entry))
		schema = "m." + trials[0].entry.Name + " "
	}
	for i, t := range trials {
		b.WriteString(kclVariable(i) + " = " + schema + literal.KCL(t.Object) + "\n")
	}
	return b.String()
}
