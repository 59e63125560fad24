package diag

import (
	"cmp"

	"go.yaml.in/yaml/v3"
)

// A Result is a finding in the form of the KRM function specification.
type Result struct {
	Message  string            `yaml:"message"`
	Severity Severity          `yaml:"severity"`
	Resource *Object           `yaml:"resourceRef,omitempty"`
	Field    *ResultField      `yaml:"field,omitempty"`
	File     *ResultFile       `yaml:"file,omitempty"`
	Tags     map[string]string `yaml:"tags,omitempty"`
}

// A ResultField is a place in a resource.
type ResultField struct {
	Path     string    `yaml:"path"`
	Current  yaml.Node `yaml:"currentValue,omitempty"`
	Proposed yaml.Node `yaml:"proposedValue,omitempty"`
}

// A ResultFile is where an orchestrator read a resource.
type ResultFile struct {
	Path  string `yaml:"path"`
	Index int    `yaml:"index,omitempty"`
}

// Result returns the finding as a KRM function gives it. If it is about an object, that
// was read from file, which may be nil. Any other keeps its place in its message.
func (d Diagnostic) Result(file *ResultFile) Result {
	r := Result{Severity: cmp.Or(d.Severity, Error), File: file}
	if d.Severity = ""; d.Object != (Object{}) {
		if d.Field != "" {
			r.Field = &ResultField{Path: d.Field}
		}
		r.Resource, d = new(d.Object), Diagnostic{Message: d.Message, Related: d.Related}
	}
	r.Message = d.Error()
	return r
}

// String returns the result as it is written to stderr.
func (r Result) String() string {
	file, object, field := cmp.Or(r.File, &ResultFile{}), cmp.Or(r.Resource, &Object{}), cmp.Or(r.Field, &ResultField{})
	return join(": ", file.Path, string(cmp.Or(r.Severity, Error)), object.String(), field.Path, r.Message)
}
