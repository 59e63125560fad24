package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/output"
)

// Init makes dir a package that has no upstream. It returns the names of the files that were there, and of those that it wrote.
func Init(dir string, about kptfile.About) (kept, written []string, err error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, nil, err
	}
	files, err := kptfile.New(filepath.Base(abs), about)
	if err := cmp.Or(err, output.Recover(dir)); err != nil {
		return nil, nil, err
	}
	for _, name := range files.Names() {
		if disk.Exists(dir, name) {
			kept = append(kept, name)
			delete(files, name)
		}
	}
	if err := output.Apply(dir, kptfile.Files{}.Edits(files)); err != nil {
		return kept, nil, err
	}
	return kept, files.Names(), nil
}

// GetInto fetches a package to dest, or into it if that is a folder. It returns the package's own folder.
func GetInto(ctx context.Context, at kptfile.Git, dest string, opts GetOptions) (dir string, steps []Step, err error) {
	if dir, err = packageFolder(dest, DefaultName(at)); err != nil {
		return "", nil, err
	}
	opts.Name = filepath.Base(dir)
	result, err := NewFetcher().Get(ctx, at, opts)
	if err != nil {
		return "", nil, err
	}
	return dir, result.Steps, output.Apply(dir, Tree{}.Edits(result.Tree))
}

// packageFolder returns the absent or empty folder that a package is to fill.
func packageFolder(dest, name string) (string, error) {
	if disk.IsDir(dest) {
		dest = filepath.Join(dest, name)
	}
	err := output.Recover(dest)
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(dest)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("cannot put the package there: %w", err)
	}
	if len(entries) > 0 {
		return "", fmt.Errorf("%s is not empty; name a new folder, or use weft pkg update", dest)
	}
	return filepath.Clean(dest), nil
}
