package kcl

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/child"
)

// A run is one call of a plan.
type run struct {
	*plan
	req engine.Request
	// form is that of the last attempt.
	form *form
	// log is what the last attempt printed.
	log string
	// built has the inputs that an attempt has built, for the next.
	built map[*engine.Input]*document.Node
	// given are the options of the last attempt, and answers what the host's functions told it.
	given   []*api.Argument
	answers *transcript
	// data has the strings of those answers that begin with an underscore, and dropped the private keys that were left out.
	data, dropped map[string]bool
	// exits has what left the twin, once that has begun.
	exits map[question]*document.Node
	// took is how long the last attempt ran, and variables its result, unless that was a stream.
	took      time.Duration
	variables *document.Node
	// search is set for a twin that locates values.
	search *search
	// retraced is set if the failure of a guess has been repeated.
	retraced *retrace
	// seen is nil until a function asks for it.
	seen *engine.Sight
}

// A caller calls a method of the runtime.
type caller func(method string, args, result proto.Message) error

// errRetry is a failure that may be the link step's doing.
var errRetry = errors.New("the linked program failed")

func (r *run) documents(ctx context.Context) ([]*document.Node, error) {
	first := int(r.first.Load())
	for i := first; ; i++ {
		docs, err := r.attempt(ctx, r.forms[i]())
		if errors.Is(err, errRetry) { // The last form is not linked, so this ends.
			if err := r.failsAnyway(ctx); err != nil {
				return nil, err
			}
			continue
		}
		if err == nil && i > first {
			r.first.Store(int32(i))
		}
		return docs, err
	}
}

// begin forgets the last attempt, and builds the options for the next.
func (r *run) begin(f *form) (err error) {
	r.form, r.data, r.dropped = f, map[string]bool{}, map[string]bool{}
	if !r.isTwin() {
		r.answers, r.exits = &transcript{byQuestion: map[question][]byte{}, results: map[question]reply{}}, nil
	}
	r.given, err = r.options()
	return err
}

func (r *run) attempt(ctx context.Context, f *form) (docs []*document.Node, err error) {
	if err := r.begin(f); err != nil {
		return nil, err
	}
	began := time.Now()
	err = r.onWorker(ctx, r.answer, func(call caller) (err error) {
		docs, err = r.execute(call)
		return err
	})
	r.took = time.Since(began)
	if failed, ok := errors.AsType[*fault](err); ok && !r.isTwin() {
		return nil, r.explain(ctx, failed)
	}
	if err != nil {
		return nil, err
	}
	kept, err := r.withoutPrivate(ctx, "", document.NewArray(docs...))
	return kept.Items(), err
}

// onWorker lends a worker to job. plugin answers for the host's functions.
func (r *run) onWorker(ctx context.Context, plugin func(context.Context, child.Frame) []byte, job func(caller) error) error {
	pool, dir := r.engine.pool, r.workDir
	if r.isTwin() && r.search == nil {
		pool = r.engine.twins
	}
	if r.Jail != nil {
		dir = ""
	}
	return pool.Do(ctx, r.scratch, r.engine.starter(r.scratch), func(ctx context.Context, rt *runtime) error {
		return job(func(method string, args, result proto.Message) error {
			return rt.call(method, args, result, dir, func(frame child.Frame) []byte { return plugin(ctx, frame) })
		})
	})
}

func (r *run) execute(call caller) ([]*document.Node, error) {
	entries, err := r.prepare(call)
	if err != nil {
		return nil, err
	}
	var result api.ExecProgramResult
	err = call("ExecProgram", r.execArgs(entries.texts), &result)
	_, refused := errors.AsType[*fault](err)
	r.log = result.LogMessage
	switch {
	case strings.Contains(result.ErrMessage, parserGaveUp):
		return nil, engine.Failed(diag.Diagnostic{Code: diag.Limit, Pos: diag.Position{File: r.named(r.Entries[0].Path)}, Message: tooDeep("a value").Error()})
	case refused && r.form.isLinked, result.ErrMessage != "" && r.form.Speculative:
		return nil, errRetry
	case refused:
		return nil, cmp.Or(r.compile(call), err)
	case err != nil:
		return nil, err
	case result.ErrMessage != "":
		return nil, &fault{result.ErrMessage, entries}
	}
	return r.readResult(&result, entries)
}

func (r *run) execArgs(texts []string) *api.ExecProgramArgs {
	f := r.form
	args := &api.ExecProgramArgs{
		WorkDir:          r.workDir,
		KFilenameList:    f.paths,
		KCodeList:        texts,
		ExternalPkgs:     f.packages,
		Args:             r.given,
		Overrides:        r.Settings.Overrides,
		PathSelector:     r.Settings.PathSelectors,
		SortKeys:         r.Settings.SortKeys,
		DisableNone:      r.Settings.DisableNone,
		StrictRangeCheck: r.Settings.StrictRangeCheck,
		// Only a stream or a selection is read from the YAML.
		DisableYamlResult: !r.System["manifests"] && len(r.Settings.PathSelectors) == 0,
		ShowHidden:        true,
		// This gives a backtrace in place of a failed check's own line. Without
		// one, a fault in a nested literal names no line of the program.
		Debug: 1,
	}
	// An entry of a dependency has no say in where the root is.
	if len(texts) > len(f.paths) {
		args.KFilenameList = append(slices.Clip(f.paths), "${"+variablesMarker+":KCL_MOD}/"+inlineName)
		args.ExternalPkgs = append(slices.Clip(f.packages), &api.ExternalPkg{PkgName: variablesMarker, PkgPath: filepath.Dir(r.standIn)})
	}
	// With both set, the runtime would save the overridden program over its source.
	if len(args.Overrides) > 0 {
		args.Debug = 0
	}
	// The runtime takes this for the root if the entries do not agree on one.
	if r.ManyRoots || r.cell != "" {
		args.WorkDir = r.inCell(r.Root)
	}
	return args
}

// reportSources tells the request what the last attempt depended on.
func (r *run) reportSources() {
	if r.req.Source == nil {
		return
	}
	paths, complete := r.Seen.Paths()
	for _, path := range paths {
		r.req.Source(path)
	}
	if !complete || r.Remote || r.form == nil || !r.form.Repeatable {
		r.req.NoteVolatile()
	}
}
