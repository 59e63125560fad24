package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/testenv"
)

// A language is one that Weft generates.
type language struct{ name, ext string }

var (
	kcl       = language{"kcl", ".k"}
	languages = []language{kcl, {"pkl", ".pkl"}}
)

// A corpus is a folder of YAML files with one CRD each, which is the only form
// that kcl-openapi reads.
type corpus struct {
	dir   string
	files []string
}

func sharedCorpus(name string) (corpus, error) {
	dir, err := testenv.FindShared("corpus", "crds", name)
	if err != nil {
		return corpus{}, err
	}
	return openCorpus(dir)
}

func openCorpus(dir string) (corpus, error) {
	c := corpus{dir: dir}
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if filepath.Ext(e.Name()) == ".yaml" {
			c.files = append(c.files, filepath.Join(dir, e.Name()))
		}
	}
	if err == nil && len(c.files) == 0 {
		err = fmt.Errorf("%s holds no YAML file", dir)
	}
	return c, err
}

// An imported is one run of an importer.
type imported struct {
	usage
	dir   string
	types int // Zero for kcl-openapi, which writes no index.
}

// weftImport imports c into a new folder, so that no run gains from the last.
func (e env) weftImport(ctx context.Context, c corpus, lang language) (imported, error) {
	parent, err := os.MkdirTemp(e.scratch, "weft-")
	if err != nil {
		return imported{}, err
	}
	run := imported{dir: filepath.Join(parent, "models")}
	weft, err := filepath.Abs(filepath.Join(e.bin, "weft"))
	if err != nil {
		return run, err
	}
	if run.usage, err = measure(ctx, weft, "import", c.dir, "--lang", lang.name, "-o", run.dir); err != nil {
		return run, err
	}
	data, err := os.ReadFile(filepath.Join(run.dir, "index.json"))
	if err != nil {
		return run, err
	}
	index, err := gen.ParseIndex(data)
	if err != nil {
		return run, err
	}
	if run.types = len(index.Types); run.types < len(c.files) {
		return run, fmt.Errorf("weft made only %d types of %d CRDs", run.types, len(c.files))
	}
	return run, nil
}

// baselineImport imports c with kcl-openapi, which takes one run for each file.
// It does less than Weft, as it compiles no CEL rules.
func (e env) baselineImport(ctx context.Context, c corpus) (imported, error) {
	program, err := testenv.FindProgram("kcl-openapi")
	if err != nil {
		return imported{}, err
	}
	var run imported
	if run.dir, err = os.MkdirTemp(e.scratch, "kcl-openapi-"); err != nil {
		return run, err
	}
	for _, file := range c.files {
		u, err := measure(ctx, program, "generate", "model", "--crd", "--skip-validation", "-f", file, "-t", run.dir)
		if err != nil {
			return run, err
		}
		run.cpu += u.cpu
		run.peak = max(run.peak, u.peak)
	}
	return run, nil
}

// read returns the package's source files joined, and the size of all its files.
func (run imported) read(lang language) (source []byte, total int, err error) {
	err = filepath.WalkDir(run.dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		total += len(data)
		if filepath.Ext(path) == lang.ext {
			source = append(source, data...)
		}
		return err
	})
	return source, total, err
}
