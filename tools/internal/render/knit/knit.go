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
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weft/weft/internal/fetch"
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
func Files(language string) fs.FS {
	files, _ := fs.Sub(sources, language) // Only a malformed path fails.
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
		files, sum := Files(folder), sha256.New()
		entries, err := fs.ReadDir(files, ".")
		if err != nil {
			return "", err
		}
		for _, entry := range entries {
			data, err := fs.ReadFile(files, entry.Name())
			if err != nil {
				return "", err
			}
			sum.Write(fmt.Appendf(nil, "%s %d %s", entry.Name(), len(data), data))
		}
		store, err := fetch.Client{}.Cache()
		if err != nil {
			return "", err
		}
		return store.Tree(ctx, fmt.Sprintf("library %x %s", sum.Sum(nil), text), func(dir string) error {
			if err := os.CopyFS(dir, files); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(dir, manifest), []byte(text), 0o644)
		})
	}
}
