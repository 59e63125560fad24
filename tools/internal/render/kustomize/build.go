package kustomize

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

// globals guards kyaml's schema, kustomize's list of build annotations, and the standard log.
var globals sync.Mutex

func (p *plan) build(ctx context.Context, kustomization *document.Node, resources []*document.Node) ([]*document.Node, error) {
	// A kustomization file in the project's folder is not this build's.
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		p.files[filepath.Join(p.root, name)] = nil
	}
	top, err := p.program(ctx, p.root, kustomization, resources)
	if err != nil {
		return nil, err
	}
	var groups [][]int
	isList := func(value *document.Node) bool { return strings.HasSuffix(value.Get("kind").Text(), "List") }
	if own := *top.Kustomization; len(resources) > 2*batchSize && len(p.layers) == 1 && len(own.Resources) == len(resources) && !slices.ContainsFunc(resources, isList) {
		if own.Resources = nil; changesEachAlone(own) {
			groups = batches(resources, p.documents[:len(p.documents)-len(resources)])
		}
	}
	return p.finish(ctx, top, groups)
}

// finish builds a layer that has been visited. Groups, if there are any, are its resources that can be built apart.
func (p *plan) finish(ctx context.Context, top *layer, groups [][]int) ([]*document.Node, error) {
	top.Validators = append(top.Validators, p.add(top, "the end of the build", nil))
	kinds, err := p.customKinds(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.writeLayers(kinds.fieldSpecs(p.documents)); err != nil {
		return nil, err
	}
	globals.Lock()
	defer globals.Unlock()
	isBuilding.Store(true)
	defer isBuilding.Store(false)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var manifests []*document.Node
	if len(groups) > 1 {
		manifests = p.runInBatches(ctx, top, kinds, groups)
	}
	if manifests == nil {
		manifests, err = p.run(top, kinds)
	}
	if err != nil {
		return nil, p.blameSyntax(p.blameEntry(ctx, err, func() error {
			_, err := p.run(top, kinds)
			return err
		}))
	}
	p.warnOfTargets()
	return manifests, nil
}

// give adds one of the program's resources to the overlay, and returns its file.
func (p *plan) give(l *layer, index int, value *document.Node) (string, error) {
	label := fmt.Sprintf("given resource %d", index+1)
	if value.Type() == document.Array {
		return "", fmt.Errorf("%s is a list: give its items, not the list itself", label)
	}
	kind := value.Get("kind").Text()
	if kind == "" {
		return "", fmt.Errorf("%s is not a manifest: it has no kind", label)
	}
	if name := value.Get("metadata", "name"); name.Text() != "" {
		kind += " " + name.Text()
	} else if !strings.HasSuffix(kind, "List") && name == nil {
		return "", fmt.Errorf("%s (%s) has no metadata.name", label, kind)
	}
	label += " (" + kind + ")"
	data, err := document.FormatYAML(value)
	if err != nil {
		return "", fmt.Errorf("%s: %w", label, err)
	}
	if err := p.note(label, data); err != nil {
		return "", err
	}
	return p.add(l, label, data), nil
}

// writeLayers puts each kustomization into the overlay. All get the field specs,
// since a base is transformed before its overlay's configuration is read.
func (p *plan) writeLayers(specs fieldSpecs) error {
	configuration, err := json.Marshal(specs)
	if err != nil {
		return err
	}
	for _, l := range p.layers {
		if len(specs) > 0 {
			l.Configurations = append(l.Configurations, p.add(l, "the fields of custom kinds", configuration))
		}
		if l.MetaData == nil { // Empty lists are not written, and kustomize refuses an empty file.
			l.MetaData = &types.ObjectMeta{}
		}
		if err := p.write(l); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) write(l *layer) error {
	data, err := json.Marshal(l.Kustomization)
	if err != nil {
		return err
	}
	// It is read as YAML, which takes fewer characters unescaped than JSON does.
	values, err := document.ParseJSON(data)
	if err != nil {
		return err
	}
	p.files[filepath.Join(cmp.Or(l.at, l.dir), l.file)] = document.AppendJSON(nil, values[0])
	return nil
}

// run calls kustomize. The caller holds globals.
func (p *plan) run(top *layer, kinds *customKinds) (manifests []*document.Node, err error) {
	defer func() {
		// kustomize panics at some bad input, such as a malformed openapi file.
		if failure := recover(); failure != nil {
			manifests, err = nil, fmt.Errorf("kustomize failed: %v", failure)
		}
	}()
	// The built-in schema is slow to parse, so it stays unless something joined it.
	if kinds.openAPI != nil || slices.ContainsFunc(p.layers, func(l *layer) bool { return len(l.OpenAPI) > 0 }) {
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	}
	if kinds.openAPI != nil {
		if err := openapi.AddSchema(kinds.openAPI); err != nil {
			return nil, fmt.Errorf("kustomize cannot read the schemas of the custom kinds: %w", err)
		}
	}
	// kustomize logs the value of a var that it cannot put in.
	defer log.SetOutput(log.Writer())
	log.SetOutput(conceal.Writer{To: log.Writer(), Secrets: p.secrets})
	built, err := p.runWithHistory(top)
	if err != nil {
		return nil, withoutInput(err)
	}
	if err := kinds.followReferences(built.Resources()); err != nil {
		return nil, err
	}
	for _, r := range built.Resources() {
		p.identities = append(append(p.identities, r.PrevIds()...), r.CurId())
	}
	built.RemoveBuildAnnotations()
	for _, r := range built.Resources() {
		if err := p.restoreMetadata(r, top.BuildMetadata); err != nil {
			return nil, err
		}
		manifest, problems := yamllayout.Built(r.YNode())
		if len(problems) > 0 {
			return nil, fmt.Errorf("%s %s: %s: %s", r.GetKind(), r.GetName(), problems[0].Field, problems[0].Message)
		}
		manifests = append(manifests, manifest)
	}
	return manifests, nil
}

// runWithHistory leaves on each resource the annotations that hold its earlier names.
// kustomize removes them by a list, which it also needs whenever a generator merges
// or replaces. So the list is emptied only when the last validator, an empty file
// that stands after all generators, is read.
func (p *plan) runWithHistory(top *layer) (resmap.ResMap, error) {
	annotations := resource.BuildAnnotations
	defer func() { resource.BuildAnnotations = annotations }()
	last := filepath.Join(top.dir, top.Validators[len(top.Validators)-1])
	reading := func(path string) {
		p.call.Reads(path)
		if path == last {
			resource.BuildAnnotations = nil
		}
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionNone
	if p.reach != "" {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	if top.SortOptions != nil {
		options.Reorder = krusty.ReorderOptionUnspecified // Any other draws a warning about a flag.
	}
	return krusty.MakeKustomizer(options).Run(overlay{filesys.MakeFsOnDisk(), p.files, p.opts.Overlay, reading, p.mayRead}, p.root)
}
