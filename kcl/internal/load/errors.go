package load

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/kclmod"
)

// addImport adds why an import has failed, unless an earlier one has failed in the same way.
func addImport(f *kclmod.Error, at diag.Position, path string, err error) {
	if slices.ContainsFunc(f.Causes, func(old error) bool { return errors.Is(err, old) }) {
		return
	}
	f.Causes = append(f.Causes, err)
	found := diag.Of(err).Map(func(d *diag.Diagnostic) {
		if d.Pos.File == "" {
			*d = diag.Diagnostic{Code: diag.CompileError, Pos: at, Message: "cannot import " + path + ": " + d.Error()}
		} else {
			d.Related = append(d.Related, diag.Related{Message: "needed for the import at", Pos: at})
		}
	})
	f.List = append(f.List, found.Filter(func(d diag.Diagnostic) bool { return !f.Has(d) })...)
}

// Explain returns an error of [Load] with its files under the names that users know. One that
// has a place is an [engine.ProgramError], unless the fault is that of a registry or the like.
func Explain(err error, name func(path string) string) error {
	found := diag.Of(err).Coded(diag.InvalidInput).Moved(func(at *diag.Position) { at.File = name(at.File) })
	if found[0].Pos.File == "" {
		return err
	}
	if errors.As(err, new(kclmod.UnavailableError)) {
		return &kclmod.Error{List: found, Causes: []error{err}}
	}
	return engine.Failed(found...)
}
