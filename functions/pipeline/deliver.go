package pipeline

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/internal/yamllayout"
)

// The values of [Output.To] that are no folder.
const (
	Wrapped   = "stdout"
	Unwrapped = "unwrap"
)

// An Output says where the resources and the results of functions go.
type Output struct {
	// To is [Wrapped] or [Unwrapped] for Stdout, a new folder, or empty for the files that were read.
	To     string
	Stdout io.Writer
	// Resolve makes the new folder a copy of the package with values for its expressions.
	Resolve bool
	// Results, if set, is the folder for results.yaml.
	Results string
}

// Prints reports whether the resources go to Stdout.
func (o Output) Prints() bool { return !o.Resolve && (o.To == Wrapped || o.To == Unwrapped) }

func (o Output) check() error {
	if o.Prints() {
		return nil
	}
	return checkNew(o.To)
}

func checkNew(dir string) error {
	if disk.Exists(dir) {
		return fmt.Errorf("%s exists already; name a new folder", dir)
	}
	return nil
}

// conclude calls write unless the run has failed. The results come first, so that failing to write them changes no file.
func (o Output) conclude(res *Result, failure error, write func() error) error {
	if failure == nil {
		if err := o.writeResults(res, 0); err != nil {
			return err
		}
		if failure = write(); failure == nil {
			return nil
		}
	}
	if err := o.writeResults(res, 1); err != nil {
		return errors.Join(failure, err)
	}
	return failure
}

// writeResults writes the steps as kpt's FunctionResultList.
func (o Output) writeResults(res *Result, exitCode int) error {
	if o.Results == "" {
		return nil
	}
	steps, err := yamllayout.NodeOf(res.Steps)
	if err != nil {
		return err
	}
	root := resource("kpt.dev/v1", "FunctionResultList", "fnresults")
	if yamllayout.Set(root, "exitCode", document.ToYAML(document.From(exitCode))); len(res.Steps) > 0 {
		yamllayout.Set(root, "items", steps)
	}
	text, err := yamllayout.Encode(root, false)
	if err != nil {
		return err
	}
	return output.Replace(filepath.Join(o.Results, "results.yaml"), []byte(text))
}

// deliver prints a result, or writes it in place or to a new folder.
func (o Output) deliver(res *Result) error {
	if o.Prints() {
		return o.printList(res, nil)
	}
	get := res.Files
	if o.Resolve {
		get = res.Resolved
	}
	files, err := get()
	switch {
	case err != nil:
		return err
	case o.To == "":
		return res.writeInPlace(files)
	case !o.Resolve: // Like kpt, write only resources.
		maps.DeleteFunc(files, func(name string, _ []byte) bool { return res.tree.Files[name] != nil && res.tree.Streams[name] == nil })
	}
	return res.writeCopy(o.To, files)
}

func (o Output) printList(res *Result, config *krm.Document) error {
	data, err := res.text(o.To != Unwrapped, config)
	if err == nil {
		_, err = o.Stdout.Write(data)
	}
	return err
}

func (res *Result) writeInPlace(files kptfile.Files) error {
	if edits := res.tree.Files.Edits(files); len(edits) > 0 {
		return output.Apply(res.tree.Dir, edits)
	}
	return nil
}

// writeCopy writes a new folder, with the modes that the files have in the result's own, if it has one.
func (res *Result) writeCopy(dir string, files kptfile.Files) error {
	edits := kptfile.Files{}.Edits(files)
	for i, e := range edits {
		if info, err := os.Stat(filepath.Join(res.tree.Dir, e.Path)); err == nil && res.tree.Dir != "" {
			edits[i].Mode = info.Mode().Perm()
		}
	}
	return output.Apply(dir, edits)
}
