package engine

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
)

// A Request describes one run. One of File, Text and URI gives the program.
type Request struct {
	// File is the path of a program, or of a folder with the language's usual entry files.
	File string
	// Text is an inline program.
	Text string
	// URI is a Pkl module that pkl can name, such as package://host/name@1.0.0#/step.pkl.
	URI string

	// Project is the folder of a PklProject, if it is not the nearest above File.
	Project string
	// Dir is where relative paths begin, those that the program reads included, and
	// whence messages name files. Empty means the current folder.
	Dir string
	// Overlay stands in for the program's sources.
	Overlay document.Overlay

	// Dependencies add to the program's own. For KCL they are the body of a
	// kcl.mod's dependencies table, and for Pkl lines of NAME = "package://...".
	Dependencies string
	// Fetch gets dependencies, and holds their credentials.
	Fetch fetch.Client

	// Inputs are the data of this run. KCL reads one with option(NAME), and Pkl
	// as JSON with read("weft:input/NAME").
	Inputs []Input
	// Arguments are NAME=VALUE, as after -D: options in KCL, where an input of the
	// same name wins, and external properties in Pkl.
	Arguments []string
	// Resources are what a Pkl program can read at other URIs, such as crossplane:request.
	Resources map[string]func() ([]byte, error)
	// WriteFiles, if set, is given each of a Pkl program's output.files. A path
	// has slashes, and stays inside its folder.
	WriteFiles func(path string, data []byte) error
	// Source, if set, is told of each local file that the program is made of or reads. A path may come twice,
	// or name a folder or nothing. Volatile is told if the result may depend on more than those, the request and the functions.
	Source   func(path string)
	Volatile func()
	// Functions take the place of the engine's of the same names.
	Functions map[string]Function
	// KCL holds the settings that only KCL has.
	KCL KCLSettings

	// Log receives what the program prints or traces, even if it then fails.
	// Nil discards it.
	Log io.Writer
	// Warn receives what is doubtful about a program that succeeds. If it is nil, Log does.
	Warn func(diag.Diagnostic)
}

// InlineName is the file name of an inline program, without its extension, as in the other functions.
const InlineName = "prog"

// KCLSettings are the flags of kcl run.
type KCLSettings struct {
	// Files are settings files, as after -Y.
	Files         []string `yaml:"settings"`
	Overrides     []string `yaml:"overrides"`
	PathSelectors []string `yaml:"pathSelectors"`

	SortKeys         bool `yaml:"sortKeys"`
	ShowHidden       bool `yaml:"showHidden"`
	DisableNone      bool `yaml:"disableNone"`
	Debug            bool `yaml:"debug"`
	StrictRangeCheck bool `yaml:"strictRangeCheck"`
	Vendor           bool `yaml:"vendor"`
}

// LogWriter returns Log, or a writer that discards if Log is nil.
func (r Request) LogWriter() io.Writer {
	if r.Log == nil {
		return io.Discard
	}
	return r.Log
}

// Report passes warnings on.
func (r Request) Report(warnings ...diag.List) {
	for _, w := range slices.Concat(warnings...).AsWarnings() {
		if r.Warn != nil {
			r.Warn(w)
		} else {
			fmt.Fprintln(r.LogWriter(), w)
		}
	}
}

// UnreadArguments returns a warning for each argument that the program cannot read.
func (r Request) UnreadArguments(reads func(name string) bool) (warnings diag.List) {
	for _, argument := range r.Arguments {
		if name, _, _ := strings.Cut(argument, "="); !reads(name) {
			warnings.Addf(diag.Position{File: r.File}, "", "the argument %q has no effect, as the program reads none of that name", name)
		}
	}
	return warnings.Sorted().Coded(diag.UnreadArgument)
}

// An Input is a named value that is built only if the program can read it.
type Input struct {
	Name string
	// Build, if set, makes the value. Otherwise the value is a map of Fields, of
	// which an engine may leave out those that the program cannot read. Pkl can
	// read one field alone, as weft:input/NAME/FIELD.
	Build  func() *document.Node
	Fields []Input
	// Admit, if set, is asked about each field that a KCL program reads by name. Its
	// error fails the run, where a hidden field would only be undefined.
	Admit func(field string) error
}

// Const returns an input for a value that is already built.
func Const(name string, v *document.Node) Input {
	return Input{Name: name, Build: func() *document.Node { return v }}
}

// Value returns the whole of the input.
func (in Input) Value() *document.Node {
	if in.Build != nil {
		return in.Build()
	}
	fields := make([]*document.Node, len(in.Fields))
	for i, field := range in.Fields {
		fields[i] = field.Value().As(field.Name)
	}
	return document.NewObject(fields...)
}

// Function returns the host's function of a name, or nil.
func (r Request) Function(config Config, name string) Function {
	if own := r.Functions[name]; own != nil {
		return own
	}
	return config.Functions[name]
}

// NoteVolatile calls Volatile, if there is one.
func (r Request) NoteVolatile() {
	if r.Volatile != nil {
		r.Volatile()
	}
}
