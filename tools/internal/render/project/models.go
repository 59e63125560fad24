package project

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/source"
)

// StampName is the file of the models that says what they were made from. Git may ignore them, so weft.lock cannot.
const StampName = "sources.json"

// A stamp has digests of what the models were made from.
type stamp struct {
	// Dependencies covers the project's entries and their pins. StandIn covers what was read in their place, if anything.
	Dependencies string `json:"dependencies"`
	StandIn      string `json:"standIn,omitempty"`
	// APIs covers the project's own kinds, which Own lists as GROUP/KIND.
	APIs string   `json:"apis"`
	Own  []string `json:"own,omitempty"`
}

//go:embed testkinds.yaml
var testKinds []byte

// Models returns the absolute folder of a language's models.
func (c *Crossplane) Models(language *engines.Language) string {
	if filepath.Base(c.File) == UpboundName {
		return filepath.Join(c.schemas, language.Name, engine.Models)
	}
	return filepath.Join(c.schemas, language.Name)
}

// walk visits the files below some folders, but for those that are hidden, generated or behind a link.
func walk(visit func(file string), dirs ...string) {
	for _, dir := range dirs {
		_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error { // What cannot be read cannot be run.
			file := filepath.Join(dir, name)
			switch {
			case name == ".":
			case entry.IsDir() && (entry.Name()[0] == '.' || disk.Exists(file, output.RecordName)):
				return fs.SkipDir
			case !entry.IsDir() && entry.Name()[0] != '.':
				visit(file)
			}
			return nil
		})
	}
}

func (c *Crossplane) programs() (files []string) {
	walk(func(file string) {
		if isProgram(file) {
			files = append(files, file)
		}
	}, c.Functions, c.Tests, c.APIs, c.Operations, c.Examples)
	return files
}

var namesModels = lazy.Regexp(`\bimport +models\b|["/@]models?/|/pkl/`)

func (c *Crossplane) mayImportModels() bool {
	return slices.ContainsFunc(c.programs(), func(file string) bool { return namesModels().Match(regularFile(file)) })
}

// modelLanguages returns those in which the project has programs or models, or else its own.
func (p *Project) modelLanguages() []*engines.Language {
	c, used := p.Crossplane, map[*engines.Language]bool{}
	for _, file := range c.programs() {
		used[engines.LanguageOf(file)] = true
	}
	languages := slices.DeleteFunc(slices.Clone(engines.Languages), func(l *engines.Language) bool {
		return !used[l] && !disk.Exists(c.Models(l), StampName)
	})
	if len(languages) == 0 && p.Config.Language != nil {
		return []*engines.Language{p.Config.Language}
	} else if len(languages) == 0 {
		return engines.Languages[:1]
	}
	return languages
}

// written returns the first folder that has Weft's models, or "".
func (c *Crossplane) written() string {
	for _, language := range engines.Languages {
		if dir := c.Models(language); disk.Exists(dir, StampName) && disk.Exists(dir, archive.FileName) {
			return dir
		}
	}
	return ""
}

// isForeign reports whether another tool has written a language's models.
func (c *Crossplane) isForeign(language *engines.Language) bool {
	return disk.Exists(c.Models(language), language.Manifest) && !disk.Exists(c.Models(language), output.RecordName)
}

// readStamp returns the zero stamp for models that are missing or damaged.
func readStamp(dir string) (s stamp) {
	if dir == "" || json.Unmarshal(regularFile(filepath.Join(dir, StampName)), &s) != nil {
		return stamp{}
	}
	return s
}

// models adds the models of a Crossplane project, and the pins of its dependencies.
func (plan *Plan) models(ctx context.Context) error {
	p := plan.project
	languages := p.modelLanguages()
	for _, language := range languages {
		if p.Crossplane.isForeign(language) {
			return fmt.Errorf("another tool has written %s; remove that folder, and Weft's models take its place", Shown(p.Crossplane.Models(language)))
		}
	}
	own, err := p.Crossplane.ownKinds(ctx, plan.programs)
	if err != nil {
		return err
	}
	others, err := plan.dependencies(ctx)
	if err != nil {
		return err
	}
	now := stamp{Dependencies: p.Crossplane.dependenciesDigest(plan.lock), StandIn: standInDigest(plan.opts.Schemas)}
	if len(plan.Moved) > 0 {
		folder, _ := p.relative(p.Crossplane.written())
		plan.compare(ctx, engine.Models, folder, firstOfEach(own.Kinds, others))
	}
	plan.Warnings = append(plan.Warnings, own.Warnings...)
	return plan.addModels(ctx, languages, now, own.Kinds, others)
}

// onlyModels plans a Crossplane project without a weft.yaml, which gains only its models, the libraries that it imports, and a lock if it has pins.
func (plan *Plan) onlyModels(ctx context.Context) error {
	p := plan.project
	for folder, locked := range p.Lock.Packages {
		if _, planned := plan.lock.Packages[folder]; !planned && locked.Library == "" {
			plan.lock.Packages[folder] = locked
		}
	}
	if err := plan.models(ctx); err != nil || maps.Equal(plan.lock.Dependencies, p.Lock.Dependencies) && len(plan.lock.Packages)+len(p.Lock.Packages) == 0 {
		return err
	}
	return plan.finish()
}

// Prepare writes the models of a Crossplane project if they are missing or stale. It writes no pin. Unless the project's dependencies
// have changed, their kinds are kept. Options.Schemas stand in for dependencies that have not been fetched.
func (p *Project) Prepare(ctx context.Context, opts Options) (diag.List, error) {
	c := p.Crossplane
	if c == nil {
		return nil, nil
	}
	// Standard input can be read only once.
	opts.Schemas = slices.DeleteFunc(slices.Clone(opts.Schemas), func(text string) bool { return text == "-" })
	plan := p.newPlan(opts)
	languages := slices.DeleteFunc(p.modelLanguages(), func(language *engines.Language) bool {
		if c.isForeign(language) {
			plan.Warnings.Addf(diag.Position{File: Shown(c.Models(language))}, "", "another tool has written these models, so they may be stale and have no schemas; remove the folder to get Weft's")
		}
		return c.isForeign(language)
	})
	if len(languages) > 0 {
		if err := plan.renewModels(ctx, languages); err != nil && (ctx.Err() != nil || c.mayImportModels()) {
			return nil, err
		} else if err != nil {
			// Only the schemas are missed, and each object that then goes unchecked is reported.
			plan.Warnings = append(plan.Warnings, diag.Of(err)...)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(plan.packages)) {
		if _, err := output.Write(Shown(p.path(folder)), plan.packages[folder]); err != nil {
			return nil, err
		}
	}
	return plan.Warnings.Coded(diag.StaleTypes).AsWarnings(), c.link()
}

func (plan *Plan) renewModels(ctx context.Context, languages []*engines.Language) error {
	p, c := plan.project, plan.project.Crossplane
	own, err := c.ownKinds(ctx, plan.programs)
	if err != nil {
		return err
	}
	now := stamp{Dependencies: c.dependenciesDigest(p.Lock), StandIn: standInDigest(plan.opts.Schemas), APIs: kindsDigest(own.Kinds)}
	from := c.written()
	if from == "" && plan.opts.Sibling != nil && plan.opts.Sibling.Crossplane != nil {
		from = plan.opts.Sibling.Crossplane.written()
	}
	old := readStamp(from)
	kept := old.Dependencies == now.Dependencies
	// Beside the real dependencies, the sources only add schemas, as they do to any command.
	if kept && (now.StandIn == "" || old.StandIn == "") {
		now.StandIn = old.StandIn
	}
	if !slices.ContainsFunc(languages, func(l *engines.Language) bool {
		s := readStamp(c.Models(l))
		return s.Dependencies != now.Dependencies || s.StandIn != now.StandIn || s.APIs != now.APIs
	}) {
		return nil
	}
	var others []*schemas.Kind
	if kept {
		others = slices.DeleteFunc(plan.vendoredKinds(from), func(k *schemas.Kind) bool { return slices.Contains(old.Own, groupKind(k)) })
	}
	if !kept || now.StandIn != old.StandIn {
		fetched, err := plan.dependencies(ctx)
		if err != nil {
			return err
		}
		others = firstOfEach(fetched, others)
	}
	return plan.addModels(ctx, languages, now, own.Kinds, others)
}

// addModels generates the models of a project's own kinds and of the others. Those of Crossplane and of tests are always there.
func (plan *Plan) addModels(ctx context.Context, languages []*engines.Language, now stamp, own, others []*schemas.Kind) error {
	kinds := firstOfEach(own, others)
	sources, err := archive.Encode(kinds, archive.Options{Descriptions: true})
	if err != nil {
		return err
	}
	now.APIs = kindsDigest(own)
	for _, k := range own {
		now.Own = slices.Compact(append(now.Own, groupKind(k)))
	}
	stamped, err := json.MarshalIndent(now, "", "  ")
	if err != nil {
		return err
	}
	tests, err := source.Load(ctx, nil, source.Options{Inputs: []source.Input{source.Bytes("the kinds of tests", testKinds)}})
	if err != nil {
		return err
	}
	crossplane, err := builtin.OpenCrossplane()
	if err != nil {
		return err
	}
	kinds = firstOfEach(kinds, tests.Kinds, kindsOf(crossplane))
	for _, language := range languages {
		// What a model leaves unchecked is no news, so its limits are not shown.
		pkg, err := language.Generate(kinds, gen.Options{Name: engine.Models, Models: true})
		if err != nil {
			return err
		}
		folder, _ := plan.project.relative(plan.project.Crossplane.Models(language)) // It is absolute.
		plan.packages[folder] = append(pkg.Files, gen.File{Path: archive.FileName, Data: sources}, gen.File{Path: StampName, Data: append(stamped, '\n')})
	}
	return nil
}

func groupKind(k *schemas.Kind) string { return k.Group + "/" + k.Name }

// firstOfEach joins lists of kinds. All versions of a kind come from the first list that has any.
func firstOfEach(lists ...[]*schemas.Kind) (kinds []*schemas.Kind) {
	from := map[string]int{}
	for i, list := range lists {
		for _, k := range list {
			if first, ok := from[groupKind(k)]; !ok || first == i {
				from[groupKind(k)], kinds = i, append(kinds, k)
			}
		}
	}
	return kinds
}

func kindsDigest(kinds []*schemas.Kind) string {
	data, _ := archive.Encode(kinds, archive.Options{Descriptions: true, Uncompressed: true}) // Generating reports it.
	return digest.FromBytes(data).String()
}

// standInDigest covers what local sources hold, and the addresses of the others.
func standInDigest(sources []string) string {
	if len(sources) == 0 {
		return ""
	}
	parts := make([]string, len(sources))
	for i, text := range sources {
		if parts[i] = WithoutCredentials(text); IsLocal(text) {
			parts[i] = definitionsDigest([]string{text}, nil)
		}
	}
	return digest.FromString(strings.Join(parts, "\n")).String()
}
