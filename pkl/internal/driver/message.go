package driver

// Options describe an evaluator.
type Options struct {
	// Modules and Resources are the schemes that the host serves, even if pkl has readers of its own for them.
	Modules, Resources string
	// Library, if set, is a folder or an archive that pkl reads itself, as its module path.
	Library                        string
	Properties                     map[string]string
	ModuleReaders, ResourceReaders map[string]External
	// Elsewhere starts pkl, if it does not run yet, outside the current folder. As it starts it evaluates the
	// PklProject there, and ends if that fails. It is not the rule, as a version manager may choose pkl by the folder.
	Elsewhere bool
}

// An External is a program that pkl starts to serve a scheme.
type External struct {
	Executable string   `json:"executable"`
	Arguments  []string `json:"arguments"`
	WorkingDir string   `json:"workingDir"`
}

// A Request is what the host sends: a call, or the answer to an [Event] that asks for one.
type Request struct {
	// Evaluator is the host's number for one, which is made from Options if it is new.
	Evaluator int
	Options   *Options
	// Expr is evaluated in the module at URI, and must give a string.
	URI, Expr string
	// Retired are the evaluators that will not be called again.
	Retired []int

	Content []byte
	Refusal string
}

// An Event is what a driver sends during a call.
type Event struct {
	Kind      Kind
	URI, Text string
	PID       int
}

// A Kind says what an [Event] is.
type Kind int

// The kinds of event.
const (
	Started  Kind = iota // Pkl runs, as PID.
	Module               // The host must answer with the module at URI.
	Resource             // The same for a resource.
	Trace                // The module at URI has logged Text.
	Warning              // The same.
	Result               // The call has ended with the value Text.
	Failure              // The call has ended with pkl's report, in Text.
)
