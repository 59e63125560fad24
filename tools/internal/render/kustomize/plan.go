package kustomize

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

// maxKustomizations bounds the folders of one build.
const maxKustomizations = 1000

// A plan is one build, as it is prepared.
type plan struct {
	opts Options
	root string
	// files are those of the overlay.
	files map[string][]byte
	// verbatim are the files whose bytes are data, also if they hold resources.
	verbatim map[string]bool
	// labels say what the user calls each file that is only in the overlay, by its base name.
	labels map[string]string
	// layers has each before its bases.
	layers    []*layer
	checkouts []checkout
	// documents are the resources and patches that the build will read.
	documents []*document.Document
	// unreadable has the faults in their YAML.
	unreadable diag.List
	// identities are all that the built objects have had.
	identities []resid.ResId
	// generated are the values that generators put into Secrets.
	generated []string
	call      engine.Call

	// These are for a [Folder]. The user calls its root shownAs, and a local layer may use any file within reach.
	shownAs, reach string
	// used has the local files that entries name, and inline the place of each patch that is written in a kustomization.
	used   []string
	inline map[*document.Document]diag.Position
}

func newPlan(opts Options, root string, call engine.Call) *plan {
	return &plan{
		opts: opts, root: root, call: call,
		files: map[string][]byte{}, verbatim: map[string]bool{}, labels: map[string]string{}, inline: map[*document.Document]diag.Position{},
	}
}

var errCharts = errors.New("charts are not inflated here; render them with helm.template, and pass the result as resources")

// A layer is one kustomization.
type layer struct {
	*types.Kustomization
	dir, file string
	// at, if set, is the folder in which kustomize finds it.
	at string
	// within is the checkout that a remote layer cannot leave.
	within string
	// source is its file, and nil for the kustomization that the program gives.
	source *document.Document
	// given is the latter, as it is among the arguments of the call.
	given *document.Node
}

// add puts a file into a layer's folder, and returns its name.
func (p *plan) add(l *layer, label string, data []byte) string {
	name := fmt.Sprintf(".weft-%d.yaml", len(p.labels))
	p.labels[name] = label
	p.files[filepath.Join(l.dir, name)] = append([]byte{}, data...)
	return name
}

// visit replaces the remote parts of a layer, and reads what it refers to.
func (p *plan) visit(ctx context.Context, l *layer) error {
	if p.layers = append(p.layers, l); len(p.layers) > maxKustomizations {
		return fmt.Errorf("the build has more than %d kustomizations", maxKustomizations)
	}
	l.FixKustomization()
	if len(l.HelmCharts) > 0 {
		return l.blame("helmCharts", errCharts)
	}
	var first error
	entry := func(field string, path *string, as use) {
		if first != nil || *path == "" {
			return
		}
		written := *path
		if err := p.entry(ctx, l, path, as); err != nil {
			if as&maybeLiteral != 0 && !isURL(written) {
				err = errNoFile
			}
			first = l.blame(field, err)
		}
	}
	list := func(field string, paths []string, as use) {
		for i := range paths {
			entry(fmt.Sprintf("%s[%d]", field, i), &paths[i], as)
		}
	}
	patches := func(field string, patches []types.Patch) {
		for i := range patches {
			entry(fmt.Sprintf("%s[%d].path", field, i), &patches[i].Path, asYAML)
			if first == nil {
				first = p.noteInline(l.pos(fmt.Sprintf("%s[%d].patch", field, i)), field, patches[i].Patch)
			}
			patches[i].Patch = string(portable([]byte(patches[i].Patch)))
		}
	}
	sources := func(field string, from types.KvPairSources, isSecret bool) {
		as := func(source string) use {
			if isSecret && strings.Contains(source, "=") {
				return asData | maybeLiteral
			}
			return asData
		}
		for i, source := range from.EnvSources {
			entry(fmt.Sprintf("%s.envs[%d]", field, i), &from.EnvSources[i], as(source))
		}
		for i, source := range from.FileSources {
			key, path, keyed := strings.Cut(source, "=")
			if !keyed {
				key, path = filepath.Base(source), source
			}
			was := path
			if entry(fmt.Sprintf("%s.files[%d]", field, i), &path, as(source)); path != was {
				from.FileSources[i] = key + "=" + path
			}
		}
		if first == nil {
			first = p.checkPairs(l, field, from, isSecret)
		}
	}
	list("resources", l.Resources, asYAML|asFolder)
	list("components", l.Components, asFolder)
	list("crds", l.Crds, asData)
	list("configurations", l.Configurations, asData)
	list("generators", l.Generators, asYAML|asFolder|asInline)
	list("transformers", l.Transformers, asYAML|asFolder|asInline)
	list("validators", l.Validators, asYAML|asFolder|asInline)
	patches("patches", l.Patches)
	patches("patchesJson6902", l.PatchesJson6902) //nolint:staticcheck // Users still write the deprecated fields.
	for i := range l.PatchesStrategicMerge {      //nolint:staticcheck // Users still write the deprecated fields.
		entry(fmt.Sprintf("patchesStrategicMerge[%d]", i), (*string)(&l.PatchesStrategicMerge[i]), asYAML|asInline) //nolint:staticcheck // Users still write the deprecated fields.
	}
	for i := range l.Replacements {
		entry(fmt.Sprintf("replacements[%d].path", i), &l.Replacements[i].Path, asData)
	}
	for i, generator := range l.ConfigMapGenerator {
		sources(fmt.Sprintf("configMapGenerator[%d]", i), generator.KvPairSources, false)
	}
	for i, generator := range l.SecretGenerator {
		sources(fmt.Sprintf("secretGenerator[%d]", i), generator.KvPairSources, true)
	}
	if path, ok := l.OpenAPI["path"]; ok {
		entry("openapi.path", &path, asData)
		l.OpenAPI["path"] = path
	}
	return first
}

// A use is the set of things that an entry of a kustomization can be.
type use uint8

const (
	asData       use = 1 << iota // A file that holds no resources.
	asYAML                       // A file of resources or patches.
	asFolder                     // Another kustomization.
	asInline                     // YAML in place of a path.
	maybeLiteral                 // A Secret's value, by mistake.
)

// entry follows one path or URL, and replaces a URL with a path.
func (p *plan) entry(ctx context.Context, l *layer, entry *string, as use) error {
	written := *entry
	if as&asInline != 0 && (strings.Contains(written, "\n") || strings.HasPrefix(strings.TrimSpace(written), "{")) {
		// kustomize would take what it cannot read for a path, and quote it.
		if _, err := provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes([]byte(written)); err != nil {
			return withoutInput(err)
		}
		return p.noteInline(l.pos(""), "inline YAML", written)
	}
	p.call.Reads(disk.Under(l.dir, written))
	path, err := filepath.EvalSymlinks(disk.Under(l.dir, written))
	if isURL(written) || as&asFolder != 0 && isRepository(written) && err != nil {
		return p.remote(ctx, l, entry, as)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist%s", written, disk.Hint(disk.Under(l.dir, written), "", disk.Within(cmp.Or(l.within, p.reach, p.root))))
	} else if err != nil {
		return err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir() && as&asFolder != 0:
		if isRepository(written) {
			*entry = "./" + written // Or kustomize would clone it.
		}
		return p.folder(ctx, path, l.within)
	case as == asFolder:
		return fmt.Errorf("%s is not a folder", written)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file", written)
	case !disk.Contains(l.dir, path) && (p.reach == "" || !disk.Contains(cmp.Or(l.within, p.reach), path)):
		return fmt.Errorf("%s is outside the kustomization's folder, where only other kustomizations can be used", written)
	}
	if p.used = append(p.used, path); as&asYAML == 0 {
		p.verbatim[path] = true
		delete(p.files, path)
		return nil
	}
	data, err := p.opts.Overlay.ReadFile(path)
	if err != nil {
		return fmt.Errorf("%s: %w", written, err)
	}
	if safe := portable(data); !p.verbatim[path] && !bytes.Equal(safe, data) {
		p.files[path] = safe
	}
	return p.note(p.show(path), data)
}

// folder reads the kustomization in dir. Cycles are for kustomize to refuse.
func (p *plan) folder(ctx context.Context, dir, within string) error {
	if within != "" && !disk.Contains(within, dir) {
		return errors.New("a remote kustomization cannot use a folder outside its repository")
	}
	if disk.Contains(dir, p.root) && p.reach == "" {
		return errors.New("the project's folder, or one above it, cannot be a base")
	}
	if p.opts.Admit != nil && within == "" && p.reach == "" {
		if err := confine.Note(ctx, p.opts.Admit(dir)); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(p.layers, func(l *layer) bool { return l.dir == dir }) {
		return nil
	}
	return p.layerAt(ctx, dir, within)
}

func (p *plan) layerAt(ctx context.Context, dir, within string) error {
	l := &layer{Kustomization: &types.Kustomization{}, dir: dir, within: within}
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if disk.IsFile(filepath.Join(dir, name)) {
			if l.file != "" {
				return fmt.Errorf("%s has both %s and %s", p.show(dir), l.file, name)
			}
			l.file = name
		}
	}
	if l.file == "" {
		return fmt.Errorf("%s has no kustomization.yaml", p.show(dir))
	}
	path := filepath.Join(dir, l.file)
	p.call.Reads(path)
	data, err := p.opts.Overlay.ReadFile(path)
	if err != nil {
		return fmt.Errorf("%s: %w", p.show(path), err)
	}
	if err := l.read(p.show(path), data); err != nil {
		return err
	}
	return p.visit(ctx, l)
}

// note keeps the documents of a file. Its faults are for kustomize to judge.
func (p *plan) note(name string, data []byte) error {
	docs, problems := document.Read(name, data)
	p.unreadable = append(p.unreadable, problems...)
	if len(docs) > 1 && bytes.Contains(data, []byte("\r---")) {
		return fmt.Errorf("%s: its lines end in CR alone, so kustomize would read only its first document; save it with LF or CRLF", name)
	}
	for _, doc := range docs {
		// kustomize would download this itself, without a pin or limits.
		if doc.APIVersion == "builtin" && namesURL(doc.Root, false) {
			return fmt.Errorf("%s: a %s cannot read a URL; use the kustomization's own field for it", name, doc.Kind)
		}
	}
	p.documents = append(p.documents, docs...)
	return nil
}

func (p *plan) noteInline(at diag.Position, name, text string) error {
	first := len(p.documents)
	err := p.note(name, []byte(text))
	for _, doc := range p.documents[first:] {
		p.inline[doc] = at
	}
	return err
}

// mayRead guards the files that only kustomize finds, as in the config of a plugin, where its own guard is off.
func (p *plan) mayRead(path string) bool {
	path = disk.Real(path)
	return p.reach == "" || disk.Contains(p.reach, path) || slices.Contains(p.used, path) ||
		slices.ContainsFunc(p.layers, func(l *layer) bool { return disk.Contains(l.dir, path) })
}
