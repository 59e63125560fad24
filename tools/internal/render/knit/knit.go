// Package knit carries the libraries through which programs call Helm and Kustomize.
//
// They have the API of the tools that users come from, knit and kclipper. Each is a
// thin typed layer over a host function. A project gets a copy, so that editors can
// read it; any other program imports it from the cache.
package knit

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/output"
)

//go:embed kcl pkl kclipper filepath
var sources embed.FS

const pklProject = `amends "pkl:Project"

package {
  name = "knit"
  version = "0.1.0"
  baseUri = "package://pkg.pkl-lang.org/github.com/weft/weft/knit"
  packageZipUrl = "https://github.com/weft/weft/releases/download/knit@0.1.0/knit@0.1.0.zip"
}
`

// Files returns the modules of knit for "kcl" or "pkl".
func Files(language string) (files []output.File) {
	entries, _ := sources.ReadDir(language) // What is embedded can be read.
	for _, entry := range entries {
		data, _ := sources.ReadFile(language + "/" + entry.Name())
		files = append(files, output.File{Path: entry.Name(), Data: data})
	}
	return files
}

// Libraries returns the packages that a program can import without having a copy.
func Libraries(language string) map[string]func(context.Context) (string, error) {
	if language == "pkl" {
		return map[string]func(context.Context) (string, error){"knit": library("pkl", "PklProject", pklProject)}
	}
	return map[string]func(context.Context) (string, error){
		"knit":     library("kcl", "kcl.mod", "[package]\nname = \"knit\"\n"),
		"helm":     library("kclipper", "kcl.mod", "[package]\nname = \"helm\"\n"),
		"filepath": library("filepath", "kcl.mod", "[package]\nname = \"filepath\"\n"),
	}
}

// library puts a folder of sources in the cache, with the file that makes it a package.
func library(folder, manifest, text string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		store, err := fetch.Client{}.Cache()
		if err != nil {
			return "", err
		}
		files := append(Files(folder), output.File{Path: manifest, Data: []byte(text)})
		return store.Tree(ctx, fmt.Sprintf("library %x", sha256.Sum256(fmt.Appendf(nil, "%q", files))), func(dir string) (err error) {
			for _, file := range files {
				err = errors.Join(err, os.WriteFile(filepath.Join(dir, file.Path), file.Data, 0o644))
			}
			return err
		})
	}
}
