package project

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/tools/internal/render/knit"
)

const (
	// libraryDir holds the modules that call Helm and Kustomize.
	libraryDir     = "knit"
	defaultVersion = "0.0.1"
)

const kclStarter = `# Run this with: weft render
items = [
    {
        apiVersion = "v1"
        kind = "ConfigMap"
        metadata.name = "hello"
        data.greeting = "Hello, world"
    }
]
`

const pklStarter = `// Run this with: weft render
items: Listing = new {
  new {
    apiVersion = "v1"
    kind = "ConfigMap"
    metadata { name = "hello" }
    data { greeting = "Hello, world" }
  }
}
`

// Init plans a project in dir, and replaces no file that is there. A nil
// language is that of the files in dir, or else KCL.
func Init(ctx context.Context, dir string, language *engines.Language, version string) (*Project, *Plan, error) {
	p, err := open(dir, filepath.Join(dir, ConfigName), nil)
	if err != nil {
		return nil, nil, err
	}
	switch {
	case language == nil || language == p.Config.Language:
	case p.Declared:
		return nil, nil, fmt.Errorf("%s is there already, and its language is not %s", p.Config.file, language.Name)
	default:
		p.Config.text = newConfig(language)
	}
	if !p.Declared {
		// The types would add some hundred files, and a line to a kcl.mod that may be there already.
		text := fmt.Appendf(p.Config.text, "k8s: %q\nk8sTypes: false # weft add k8s generates them\n", builtin.Newest)
		if p.Config, err = parseConfig(p.Config.file, text); err != nil {
			return nil, nil, err
		}
	}
	// No entry has this folder, so those that are locked are left alone.
	plan, err := p.Plan(ctx, Options{Only: libraryDir})
	if err != nil {
		return nil, nil, err
	}
	starters := map[string][]byte{
		engines.KCL.Manifest: modFile(NameFor(filepath.Base(p.Root)), cmp.Or(version, defaultVersion)), "kcl.mod.lock": nil, engines.KCL.Entry: []byte(kclStarter),
	}
	if p.Config.Language == engines.Pkl {
		starters = map[string][]byte{engines.Pkl.Manifest: []byte(pklProjectStarter), engines.Pkl.Entry: []byte(pklStarter)}
	}
	for name, data := range starters {
		if _, planned := plan.edits[p.path(name)]; !planned && !disk.Exists(p.Root, name) {
			plan.edits[p.path(name)] = data
		}
	}
	return p, plan, nil
}

// modFile needs a valid name, and a version that is a plain word.
func modFile(name, version string) []byte {
	return fmt.Appendf(nil, "[package]\nname = %q\nedition = \"v0.12.0\"\nversion = %q\n", name, version)
}

// library adds the modules of knit, unless the project has a copy of its own.
func (plan *Plan) library() {
	p := plan.project
	if own := disk.Exists(p.Root, libraryDir) && !disk.Exists(p.Root, libraryDir, output.RecordName); !own && p.Config.Language != nil {
		plan.packages[libraryDir] = knit.Files(p.Config.Language.Name)
	}
}
