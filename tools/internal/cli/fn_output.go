package cli

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/output"
)

// The values of --output that are no folder.
const (
	wrapped   = "stdout"
	unwrapped = "unwrap"
)

// outputFlags say where the resources and the results of functions go.
type outputFlags struct{ output, results string }

func (f *outputFlags) registerOutput(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write to `stdout|unwrap|DIR` and not in place")
	cmd.Flags().StringVar(&f.results, "results-dir", "", "write results.yaml to `DIR`")
}

func (f *outputFlags) prints() bool { return f.output == wrapped || f.output == unwrapped }

func (f *outputFlags) checkOutput() error {
	if f.prints() {
		return nil
	}
	return checkNew(f.output)
}

func checkNew(dir string) error {
	if _, err := os.Lstat(dir); err == nil {
		return fmt.Errorf("%s exists already; name a new folder", dir)
	}
	return nil
}

func (f *outputFlags) writeResults(result *pipeline.Result, failed bool) error {
	if f.results == "" {
		return nil
	}
	code := 0
	if failed {
		code = 1
	}
	data, err := result.Report(code)
	if err != nil {
		return err
	}
	return output.Replace(filepath.Join(f.results, "results.yaml"), data)
}

// deliver prints a result, or writes it in place or to a new folder.
func (f *outputFlags) deliver(stdout io.Writer, tree *kptfile.Tree, result *pipeline.Result) error {
	if f.prints() {
		return f.print(stdout, result, nil)
	}
	files, err := result.Files()
	if err != nil {
		return err
	}
	if f.output == "" {
		return writeInPlace(tree, files)
	}
	// Like kpt, write only resources.
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return tree.Files[name] != nil && tree.Streams[name] == nil })
	return writeCopy(f.output, tree, files)
}

func (f *outputFlags) print(stdout io.Writer, result *pipeline.Result, config *krm.Document) (err error) {
	var data []byte
	if f.output == unwrapped {
		data, err = result.Stream()
	} else {
		data, err = result.ResourceList(config)
	}
	if err == nil {
		_, err = stdout.Write(data)
	}
	return err
}

func writeInPlace(tree *kptfile.Tree, files kptfile.Files) error {
	if edits := tree.Files.Edits(files); len(edits) > 0 {
		return output.Apply(tree.Dir, edits)
	}
	return nil
}

// writeCopy writes a new folder, with the modes that the files have in the tree's, if that has one.
func writeCopy(dir string, tree *kptfile.Tree, files kptfile.Files) error {
	edits := kptfile.Files{}.Edits(files)
	for i, e := range edits {
		if info, err := os.Stat(filepath.Join(tree.Dir, e.Path)); err == nil && tree.Dir != "" {
			edits[i].Mode = info.Mode().Perm()
		}
	}
	return output.Apply(dir, edits)
}
