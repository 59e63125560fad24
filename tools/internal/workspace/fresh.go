package workspace

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/memo"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/pkl"
	"github.com/weft/weft/tools/internal/render/project"
)

// A target that has succeeded is not done again while all that it read, and its folder, are as they
// were. That takes two memos. One, under the target's settings, lists those files. The other, under
// their content too, has the findings. Neither has a manifest: the folder is the only copy.

// A trail lists what a target has read, and what it has written in its folder.
type trail struct{ Inputs, Outputs []string }

// settingsKey covers all that decides a job but the files that it reads.
func (w *Workspace) settingsKey(t Target, job Job) memo.Key {
	dir, _ := os.Getwd() // Findings name files from there.
	o := w.opts
	t.Pos = diag.Position{}
	parts := []string{
		dir, w.Project.Root, w.Project.Config.Settings(), w.Stale().Error(),
		fmt.Sprintf("%#v %v %q %q %q %q %v", t, job == Validate, o.Schemas, o.Minor, o.Existing, o.Variables, o.Limits),
	}
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		if slices.ContainsFunc([]string{"ARGOCD_APP_NAME", "KUBE_", "KCL_", "PKL_", "WEFT_", "TZ="}, func(prefix string) bool { return strings.HasPrefix(variable, prefix) }) {
			parts = append(parts, variable)
		}
	}
	if program, err := pkl.Find(); err == nil {
		if info, err := os.Stat(program); err == nil {
			parts = append(parts, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		}
	}
	return memo.KeyOf(parts...)
}

// contentKey adds the inputs as they were when the workspace first looked, and the fingerprints of the outputs.
func (w *Workspace) contentKey(settings memo.Key, inputs, outputs []string) memo.Key {
	parts := append([]string{string(settings[:])}, outputs...)
	for _, path := range inputs {
		parts = append(parts, path, w.fingerprints.Get(path, func() string { return fingerprint(path) }))
	}
	return memo.KeyOf(parts...)
}

// recall returns the outcome of a job whose files have not changed, or nil.
func (w *Workspace) recall(t Target, settings memo.Key) *Outcome {
	var (
		last trail
		o    Outcome
	)
	if data, _ := w.memos.Get(settings); json.Unmarshal(data, &last) != nil {
		return nil
	}
	outputs := make([]string, len(last.Outputs))
	for i, name := range last.Outputs {
		outputs[i] = fingerprint(filepath.Join(w.opts.path(t.Output), filepath.FromSlash(name)))
	}
	if data, _ := w.memos.Get(w.contentKey(settings, last.Inputs, outputs)); json.Unmarshal(data, &o.Verdicts) != nil {
		return nil
	}
	o.IsFresh, o.Written.Unchanged = true, max(len(outputs)-1, 0)
	o.inputs = func() ([]string, bool) { return last.Inputs, false }
	return &o
}

// remember keeps the outcome of a job that has succeeded. Files are those that its folder now has.
func (w *Workspace) remember(t Target, settings memo.Key, o *Outcome, files []output.File) {
	if w.memos == nil || w.Project.Lock.HasNewPins() {
		return
	}
	paths, isVolatile := o.inputs()
	// A target is volatile if it prints, or depends on the environment, the clock, chance, a URL or a cluster.
	if isVolatile || !isSettled(paths, w.opened) {
		return
	}
	now, outputs := trail{Inputs: paths}, []string(nil)
	for _, f := range files {
		digest := sha256.Sum256(f.Data)
		now.Outputs, outputs = append(now.Outputs, f.Path), append(outputs, string(digest[:]))
	}
	if files != nil {
		now.Outputs, outputs = append(now.Outputs, output.RecordName), append(outputs, fingerprint(filepath.Join(w.opts.path(t.Output), output.RecordName)))
	}
	list, _ := json.Marshal(now) // Both are only text and numbers.
	verdicts, _ := json.Marshal(o.Verdicts)
	w.memos.Put(w.contentKey(settings, now.Inputs, outputs), verdicts)
	w.memos.Put(settings, list)
}

// addSettings notes the files that every target of a workspace depends on, but for weft.yaml.
func (w *Workspace) addSettings(in *inputs) {
	in.add(filepath.Join(w.Project.Root, project.LockName))
	sources, complete := w.schemaSources()
	for _, source := range slices.Concat(sources, w.opts.paths(w.opts.Schemas), w.opts.paths(w.opts.Existing)) {
		if complete = complete && source != "-" && project.IsLocal(source) && !isProgram(source); complete {
			in.addTree(source)
		}
	}
	w.existingInputs.tell(in.add)
	if !complete || len(w.opts.Overlay) > 0 {
		in.volatile.Store(true)
	}
}
