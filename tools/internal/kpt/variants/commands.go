package variants

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/tools/internal/kpt/upstream"
)

// ReadFiles is [Read] for files on the disk, and for stdin where a name is -.
func ReadFiles(names []string, stdin io.Reader) (_ *Input, err error) {
	files := make([]File, len(names))
	for i, name := range names {
		if files[i].Name = name; name == "-" {
			files[i].Data, err = document.ReadAll(stdin)
		} else {
			files[i].Data, err = document.ReadFile(name)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", name, disk.Cause(err))
		}
	}
	return Read(files)
}

// Print returns all PackageVariants as a YAML stream.
func (in *Input) Print(ctx context.Context, sources *Sources) (string, error) {
	all, failed, err := in.Expand(ctx, sources)
	if err := cmp.Or(err, Failures(failed)); err != nil {
		return "", err
	}
	documents := make([]string, len(all))
	for i, v := range all {
		n, err := yamllayout.NodeOf(v)
		if err == nil {
			documents[i], err = yamllayout.Encode(n, false)
		}
		if err != nil {
			return "", err
		}
	}
	return strings.Join(documents, "---\n"), nil
}

// Diff returns what [Write] would change of the user's files, as a unified diff.
func Diff(outcomes []Outcome) []byte {
	shown := slices.DeleteFunc(Edits(outcomes), func(e output.Edit) bool { return filepath.Base(e.Path) == StateName })
	return upstream.Diff(shown, Secrets(outcomes))
}
