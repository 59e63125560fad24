package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"strings"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
)

// RenderDir renders the package in dir, and counts the steps that ran. Salvaged is
// set if it has failed, and saved the work of the earlier steps as the Kptfile asks.
func (r *Renderer) RenderDir(ctx context.Context, dir string, out Output) (ran int, salvaged bool, err error) {
	if err := out.check(); err != nil {
		return 0, false, err
	}
	files, err := kptfile.ReadDir(dir, out.Resolve)
	if err != nil {
		return 0, false, err
	}
	tree, err := kptfile.Open(dir, files)
	if err != nil {
		return 0, false, err
	}
	res, err := r.Render(ctx, tree)
	for _, step := range res.Steps {
		if !step.Skipped {
			ran++
		}
	}
	if !res.Partial || out.To != "" {
		return ran, false, out.conclude(res, err, func() error { return out.deliver(res) })
	}
	saveErr := out.writeResults(res, 1)
	if saveErr == nil {
		saveErr = out.deliver(res)
	}
	return ran, saveErr == nil, errors.Join(err, saveErr)
}

// An Evaluation is one function over a folder, a file or stdin.
type Evaluation struct {
	Call
	// From is - for Stdin.
	From   string
	Stdin  io.Reader
	Output Output
	// SaveIn, if set, is the list of the Kptfile's pipeline that gets the function, as in [Renderer.save].
	SaveIn string
}

// Evaluate runs an evaluation. If it has saved the function it returns its name, and whether the Kptfile had that.
func (r *Renderer) Evaluate(ctx context.Context, e Evaluation) (saved string, updated bool, err error) {
	if err := e.Output.check(); err != nil {
		return "", false, err
	}
	var res *Result
	if e.From == "-" {
		res, err = receive(e.Stdin)
	} else {
		res, err = source(e.From)
	}
	// A function in this process gets the values that a container would have.
	for _, variable := range r.opts.Env {
		if name, value, given := strings.Cut(variable, "="); given && err == nil && r.carries(e.Call) {
			err = os.Setenv(name, value)
		}
	}
	if err != nil {
		return "", false, err
	}
	err = e.Output.conclude(res, r.eval(ctx, res, e.Call), func() (err error) {
		if e.SaveIn == "" || res.tree.Streams[kptfile.Name] == nil {
			return e.Output.deliver(res)
		}
		saved = cmp.Or(e.Exec, res.Steps[0].Image)
		updated, err = r.deliverAndSave(res, e)
		return err
	})
	return saved, updated, err
}

// deliverAndSave writes the Kptfile with the resources, or after them if they go elsewhere.
func (r *Renderer) deliverAndSave(res *Result, e Evaluation) (updated bool, err error) {
	files := maps.Clone(res.tree.Files)
	if e.Output.To == "" {
		if files, err = res.Files(); err != nil {
			return false, err
		}
	}
	if files[kptfile.Name], updated, err = r.save(res, files[kptfile.Name], e.SaveIn, e.Call); err == nil && e.Output.To != "" {
		err = e.Output.deliver(res)
	}
	if err != nil {
		return false, err
	}
	return updated, res.writeInPlace(files)
}

// PrintSource prints the resources of a folder or a file, with the config in a file unless that is "".
func PrintSource(from, configFile string, out Output) error {
	res, err := source(from)
	if err != nil {
		return err
	}
	if configFile == "" {
		return out.printList(res, nil)
	}
	stream, _, err := kptfile.ReadConfig(configFile)
	if err != nil {
		return err
	}
	config, err := stream.Document(krm.Placed{Item: stream.Items()[0]})
	if err != nil {
		return err
	}
	return out.printList(res, &config)
}

// Sink writes the resources on stdin to a new folder.
func Sink(stdin io.Reader, dir string) error {
	if err := checkNew(dir); err != nil {
		return err
	}
	res, err := receive(stdin)
	if err == nil {
		err = res.settle()
	}
	if err != nil {
		return err
	}
	files, err := res.Files()
	if err != nil {
		return err
	}
	return res.writeCopy(dir, files)
}
