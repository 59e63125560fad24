package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
)

// A Call is a function that a command line names.
type Call struct {
	// Function has no expressions. Its ConfigPath starts at the working directory.
	kptfile.Function
	// ConfigKind, if set, is the kind of the object that holds ConfigMap.
	ConfigKind string
}

// eval runs one function over what [source] or [receive] returned. A file that holds
// its config is not part of its input. After an error only the result's Steps may be used.
func (r *Renderer) eval(ctx context.Context, res *Result, call Call) error {
	function := call.Function
	st, s := &step{Function: &function}, res.flatScope()
	written, err := st.takeConfig(call)
	if err != nil {
		return err
	}
	s.written = func(*step) engines.Enclosure { return written }
	if name, ok := res.nameOf(call.ConfigPath); ok {
		st.Exclude = append(slices.Clip(st.Exclude), kptfile.Selector{Annotations: map[string]string{bookkeeping.Path: name}})
	}
	if err := r.find(st); err != nil {
		return err
	}
	if err := res.checkInput(st); err != nil {
		return err
	}
	if len(call.Selectors)+len(call.Exclude) > 0 && !slices.ContainsFunc(s.items, st.selects) {
		r.logf("warning: the selectors leave no resource for the function\n")
	}
	s.secrets.AddNode(st.config.YNode())
	for _, variable := range r.opts.Env {
		if name, value := SplitVariable(variable); conceal.IsCredential(name) {
			s.secrets.Add(value)
		}
	}
	report, err := r.runStep(ctx, s, st)
	if res.Steps, res.items[flat] = append(res.Steps, report), s.items; err != nil {
		return err
	}
	return res.settle()
}

// carries reports whether the function of a call runs in this process.
func (r *Renderer) carries(call Call) bool {
	_, ok := r.builtIn(r.fullName(call.Image, call.Tag))
	return ok && call.Exec == ""
}

// takeConfig gives a step the config of a call, and says where that is written.
func (st *step) takeConfig(call Call) (engines.Enclosure, error) {
	if call.ConfigPath == "" {
		// Unlike a pipeline's step, this one always has a config.
		st.config = configMap(cmp.Or(call.ConfigKind, "ConfigMap"), call.ConfigMap)
		return engines.Enclosure{}, nil
	}
	stream, data, err := kptfile.ReadConfig(call.ConfigPath)
	if err != nil {
		return engines.Enclosure{}, err
	}
	st.config = stream.Items()[0]
	if err := kptfile.CheckResource(st.config, call.ConfigPath); err != nil {
		return engines.Enclosure{}, diag.List{{Pos: diag.Position{File: call.ConfigPath, Line: st.config.YNode().Line}, Message: err.Error()}}
	}
	return engines.Enclosure{File: call.ConfigPath, Text: data, Line: 1}, nil
}

// nameOf returns the path that a file on the disk has in the tree, if it lies there.
func (res *Result) nameOf(file string) (string, bool) {
	if file == "" || res.received {
		return "", false
	}
	var resolved [2]string
	for i, name := range []string{res.tree.Dir, file} {
		name, err := filepath.Abs(name)
		if err == nil {
			resolved[i], err = filepath.EvalSymlinks(name)
		}
		if err != nil {
			return "", false
		}
	}
	name, err := filepath.Rel(resolved[0], resolved[1])
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// checkInput refuses to give a function what is no resource.
func (res *Result) checkInput(st *step) error {
	var problems diag.List
	for _, item := range res.items[flat] {
		if err := kptfile.CheckResource(item, note(item, bookkeeping.Path)); err != nil && st.selects(item) {
			problems.Addf(res.position(item), "", "%v; %s", err, res.adviceFor(item))
		}
	}
	return problems.Err()
}

func (res *Result) adviceFor(item *yaml.RNode) string {
	switch name := note(item, bookkeeping.Path); {
	case !res.received:
		return "if the file holds no resources, list it in .krmignore"
	case name != "":
		return fmt.Sprintf("if %s holds no resources, list it in .krmignore", name)
	}
	return "a function takes only resources"
}

// position returns where an item of a flat tree was read.
func (res *Result) position(item *yaml.RNode) diag.Position {
	if res.received {
		return diag.Position{File: stdin, Line: item.YNode().Line}
	}
	return diag.Position{File: filepath.Join(res.tree.Dir, note(item, bookkeeping.Path)), Line: item.YNode().Line}
}

// SplitVariable reads NAME=VALUE, or NAME for the value that it has in this process.
func SplitVariable(variable string) (name, value string) {
	name, value, given := strings.Cut(variable, "=")
	if !given {
		value = os.Getenv(name)
	}
	return name, value
}
