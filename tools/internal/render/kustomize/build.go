package kustomize

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/tools/internal/render/isolate"
)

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
	p.warnOfDeprecated()
	var manifests []*document.Node
	if len(groups) > 1 {
		manifests = p.runInBatches(ctx, top, kinds, groups)
	}
	if manifests == nil {
		manifests, err = p.run(ctx, top, kinds)
	}
	if _, isStopped := errors.AsType[*isolate.Stopped](err); isStopped {
		return nil, err
	}
	if err != nil {
		return nil, p.blameSyntax(p.blameEntry(ctx, err, func() error {
			_, err := p.run(ctx, top, kinds)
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

// warnOfDeprecated says what kustomize does on its stderr, which a worker does not pass on.
func (p *plan) warnOfDeprecated() {
	for _, l := range p.layers {
		for _, warning := range *l.CheckDeprecatedFields() {
			_, _ = fmt.Fprintln(log.Writer(), warning) // It has nowhere else to go.
		}
	}
}

// run calls kustomize.
func (p *plan) run(ctx context.Context, top *layer, kinds *customKinds) (manifests []*document.Node, err error) {
	got, err := order{
		Root: p.root, Last: filepath.Join(top.dir, top.Validators[len(top.Validators)-1]), OpenAPI: kinds.openAPI,
		HasOwnSchema: slices.ContainsFunc(p.layers, func(l *layer) bool { return len(l.OpenAPI) > 0 }),
		Sorts:        top.SortOptions != nil, Reaches: p.reach != "",
	}.place(ctx, p.opts.Limits, overlay{filesys.MakeFsOnDisk(), p.files, p.opts.Overlay, p.call.Reads, p.mayRead})
	if err != nil {
		return nil, err
	}
	if got.Log != "" {
		// kustomize logs the value of a var that it cannot put in.
		_, _ = io.WriteString(log.Writer(), p.secrets().Hide(got.Log))
	}
	if got.Fault != "" {
		return nil, withoutInput(errors.New(got.Fault))
	}
	release, err := holdScopes(got.ClusterScoped)
	if err != nil {
		return nil, err
	}
	defer release()
	defer recoverAs(&err)
	built := make([]*resource.Resource, len(got.Resources))
	for i, node := range got.Resources {
		built[i] = &resource.Resource{RNode: *yaml.NewRNode(node)}
	}
	if err := kinds.followReferences(built); err != nil {
		return nil, err
	}
	for _, r := range built {
		p.identities = append(append(p.identities, r.PrevIds()...), r.CurId())
	}
	for _, r := range built {
		r.RemoveBuildAnnotations()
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
