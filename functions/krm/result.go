package krm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/internal/bookkeeping"
	"github.com/weft/weft/internal/engine"
)

// A Severity says how much a result matters. Only an error fails the function.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// A Result is a finding, in the form of the KRM function specification.
type Result struct {
	Message  string            `yaml:"message"`
	Severity Severity          `yaml:"severity"`
	Resource *Ref              `yaml:"resourceRef,omitempty"`
	Field    *Field            `yaml:"field,omitempty"`
	File     *File             `yaml:"file,omitempty"`
	Tags     map[string]string `yaml:"tags,omitempty"`
}

// A Ref names a resource.
type Ref struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Name       string `yaml:"name"`
	Namespace  string `yaml:"namespace,omitempty"`
}

// A Field is a place in a resource.
type Field struct {
	Path     string    `yaml:"path"`
	Current  yaml.Node `yaml:"currentValue,omitempty"`
	Proposed yaml.Node `yaml:"proposedValue,omitempty"`
}

// A File is where an orchestrator read a resource.
type File struct {
	Path  string `yaml:"path"`
	Index int    `yaml:"index,omitempty"`
}

// RefOf returns the name of an item.
func RefOf(item *yaml.RNode) Ref {
	return Ref{APIVersion: item.GetApiVersion(), Kind: item.GetKind(), Name: item.GetName(), Namespace: item.GetNamespace()}
}

// FileOf returns the file of an item, or nil if it has none.
func FileOf(item *yaml.RNode) *File {
	notes := item.GetAnnotations()
	path := cmp.Or(notes[bookkeeping.Path], notes[bookkeeping.LegacyPath])
	if path == "" {
		return nil
	}
	index, _ := strconv.Atoi(cmp.Or(notes[bookkeeping.Index], notes[bookkeeping.LegacyIndex])) // The default is 0.
	return &File{Path: path, Index: index}
}

// String returns the result as it is written to stderr.
func (r Result) String() string {
	var parts []string
	if r.File != nil {
		parts = append(parts, r.File.Path)
	}
	parts = append(parts, string(cmp.Or(r.Severity, Error)))
	if ref := r.Resource; ref != nil {
		parts = append(parts, ref.Kind+" "+strings.TrimPrefix(ref.Namespace+"/"+ref.Name, "/"))
	}
	if r.Field != nil {
		parts = append(parts, r.Field.Path)
	}
	return strings.Join(append(parts, r.Message), ": ")
}

// Failed reports whether any result is an error.
func Failed(results []Result) bool {
	return slices.ContainsFunc(results, func(r Result) bool { return r.Severity != Warning && r.Severity != Info })
}

// readResults reads a program's results, and gives each the file of its resource.
func readResults(v engine.Value, items []*yaml.RNode) ([]Result, error) {
	if isNull(v) {
		return nil, nil
	}
	list, ok := v.(engine.List)
	if !ok {
		return nil, fmt.Errorf("results must be a list, not %s", describe(v))
	}
	var (
		results []Result
		files   = map[Ref]*yaml.RNode{}
	)
	for i, entry := range list {
		if isNull(entry) {
			continue
		}
		r, err := readResult(entry)
		if err != nil {
			return nil, fmt.Errorf("results[%d]: %w", i, err)
		}
		if len(files) == 0 {
			for _, item := range slices.Backward(items) {
				files[RefOf(item)] = item
			}
		}
		if r.File == nil && r.Resource != nil && files[*r.Resource] != nil {
			r.File = FileOf(files[*r.Resource])
		}
		results = append(results, r)
	}
	return results, nil
}

func readResult(v engine.Value) (Result, error) {
	fields, ok := v.(engine.Map)
	if !ok {
		return Result{}, fmt.Errorf("a result must be an object, not %s", describe(v))
	}
	var r Result
	for _, e := range fields {
		var err error
		switch path, isText := e.Value.(engine.String); {
		case isNull(e.Value):
		case !slices.Contains([]string{"message", "severity", "resourceRef", "field", "file", "tags"}, e.Key):
			return r, fmt.Errorf("unknown field %q; a result has message, severity, resourceRef, field, file and tags", e.Key)
		case e.Key == "field" && isText && path == "":
		case e.Key == "field" && isText:
			r.Field = &Field{Path: string(path)}
		default:
			err = nodeOf(engine.Map{e}).Decode(&r)
		}
		if err != nil {
			return r, fmt.Errorf("%s cannot be %s of that shape", e.Key, describe(e.Value))
		}
	}
	switch r.Severity = cmp.Or(r.Severity, Error); {
	case r.Message == "":
		return r, errors.New("a result needs a message")
	case r.Field != nil && r.Field.Path == "":
		return r, errors.New("field needs a path")
	case r.File != nil && r.File.Path == "":
		return r, errors.New("file needs a path")
	case r.Severity != Error && r.Severity != Warning && r.Severity != Info:
		return r, fmt.Errorf("severity must be error, warning or info, not %q", r.Severity)
	}
	return r, nil
}
