package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/lazy"
)

// ModelLink is the name under which a function's or a test's folder has a link to the models.
const ModelLink = "model"

// namesLink finds the link in a kcl.mod, a PklProject or an import of Pkl.
var namesLink = lazy.Regexp(`(?m)(?:\bpath\s*=|\bimport\*?\s*\(?|^amends)\s*["'](?:\./)?` + ModelLink + `[/"']`)

// link makes each link to the models that a package names and lacks. An archive of a repository may have dropped them.
func (c *Crossplane) link() (err error) {
	walk(func(file string) {
		language := engines.Pkl
		if name := filepath.Base(file); name == engines.KCL.Manifest {
			language = engines.KCL
		} else if name != language.Manifest && name != language.Entry {
			return
		}
		link := filepath.Join(filepath.Dir(file), ModelLink)
		if _, lacks := os.Lstat(link); !errors.Is(lacks, fs.ErrNotExist) || !namesLink().Match(regularFile(file)) {
			return
		}
		target, _ := filepath.Rel(filepath.Dir(file), c.Models(language)) // Both are absolute.
		if failed := os.Symlink(target, link); failed != nil && !errors.Is(failed, fs.ErrExist) {
			// Git writes a link so where there can be none.
			err = errors.Join(err, os.WriteFile(link, []byte(filepath.ToSlash(target)), 0o644)) //nolint:gosec // It is no secret.
		}
	}, c.Functions, c.Tests)
	return err
}
