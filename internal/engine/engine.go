// Package engine is what the KCL and Pkl engines have in common, so that a
// command or a function is written once for both languages.
//
// An [Engine] runs a program in a supervised process. It returns the documents as values
// of package document, or else diagnostics, and can say which line set a value ([Output]).
// Engines know nothing of Kubernetes: picking manifests out of the documents is their caller's job.
package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/diag"
)

// An Engine runs the programs of one language. It is safe for concurrent use, and
// starts no process until it needs one.
type Engine interface {
	// Run returns what a program yields. If the program is at fault, the error
	// is a [*ProgramError]. If ctx ends, so does the program.
	Run(ctx context.Context, req Request) (*Output, error)
	// Compile returns a [*ProgramError] for the faults that show without running a program, worded as
	// by Run. So it also serves for a library, a file of tests, or a program that needs inputs.
	Compile(ctx context.Context, req Request) error
	// Test runs the unit tests of req.File whose names are wanted, or all if that is nil. Each has a time
	// limit of its own. The error is a [*ProgramError] if none can run, as when they do not compile.
	Test(ctx context.Context, req Request, wanted func(name string) bool) ([]TestResult, error)
	// Inspect says what can be known of a program without running it, and tells req.Source of its files.
	Inspect(ctx context.Context, req Request) (Facts, error)
	// Bundled returns the file called name from the root of each package that
	// the program imports, directly or not, sorted by place. Packages without
	// such a file are passed over.
	Bundled(ctx context.Context, req Request, name string) ([]File, error)
	// Stats describes the engine's processes.
	Stats() Stats
	// Close ends the engine's processes, and waits for them.
	Close() error
}

// Items is the variable that holds a program's resources. A program that has it and
// gives it no value fails, as an empty result would delete them all.
const Items = "items"

// Facts describe a program and all that it imports.
type Facts struct {
	// Digest changes whenever their text does.
	Digest string
	// Pure means that equal inputs give equal results: the program cannot read a
	// clock, randomness, a file, the environment or the network. In doubt it is false.
	Pure bool
}

// Stats count an engine's worker processes.
type Stats struct {
	// PIDs are those that are running, of which Busy are in a call.
	PIDs []int
	Busy int
	// Started counts all so far, and Failed those that crashed or were killed at a limit.
	Started, Failed int64
}

// A Config holds what is the same for all of an engine's calls. The zero value
// trusts its programs, and has the default limits.
type Config struct {
	Limits Limits
	// Sandbox, if set, confines programs.
	Sandbox *Sandbox
	// Functions are offered to every program, by names such as helm.template. KCL
	// calls one after import kcl_plugin.helm, and Pkl by reading a weft: resource.
	Functions map[string]Function
	// Libraries are packages that a program can import by name, unless it has a
	// dependency or a folder of that name. Each function returns a folder that
	// never changes, and is called only for a program that imports the name.
	Libraries map[string]func(context.Context) (dir string, err error)
}

// Models is the name under which the programs of a Crossplane project import their types.
const Models = "models"

// Limits bound a call. A zero field takes its default.
type Limits struct {
	// Timeout does not count the wait for a worker, or fetching.
	Timeout time.Duration
	// Memory is in bytes, for one worker.
	Memory int64
	// Workers is how many calls can run at once. The default is one for each core.
	Workers int
}

// The default limits.
const (
	DefaultTimeout = time.Minute
	DefaultMemory  = 2 << 30
)

// A Sandbox lets a program read its own package and its dependencies, and nothing
// else but what is listed here. It can write no file.
type Sandbox struct {
	// Read lists more files and folders. Its flag is --allow-read.
	Read []string
	// Env lists variables of the host, where * stands for all. Its flag is --allow-env.
	Env []string
	// Network lets a Pkl program read URLs. Importing them needs no leave. Its flag is --allow-network.
	Network bool
}

// A ProgramError says why a program failed.
type ProgramError struct {
	Diagnostics diag.List
	// Cause is one of the errors below if the program did not end by itself, or a refusal.
	Cause error
}

// Failed returns the error for some findings.
func Failed(found ...diag.Diagnostic) *ProgramError {
	return &ProgramError{Diagnostics: diag.List(found).Coded(diag.ProgramFailed)}
}

// Refused returns the error for a program that has a need which its sandbox does not meet.
func Refused(need string, found diag.Diagnostic) *ProgramError {
	failed := Failed(found)
	failed.Cause = confine.Refuse(need, "%s", found.Message)
	return failed
}

// Stopped returns the error for a program that has lost its worker. The words follow those of the cause.
func Stopped(cause error, format string, args ...any) *ProgramError {
	return &ProgramError{Cause: cause, Diagnostics: diag.List{{Code: diag.Limit, Message: cause.Error() + fmt.Sprintf(format, args...)}}}
}

func (e *ProgramError) Error() string { return e.Diagnostics.Error() }

// Unwrap returns the diagnostics and the cause.
func (e *ProgramError) Unwrap() []error {
	if e.Cause == nil {
		return []error{e.Diagnostics}
	}
	return []error{e.Diagnostics, e.Cause}
}

// Conceal returns a run's error, which may be nil, without secrets.
func Conceal(err error, secrets *conceal.Set) error {
	if failed, ok := errors.AsType[*ProgramError](err); ok {
		failed.Diagnostics = failed.Diagnostics.Hidden(secrets)
		return err
	}
	return diag.Hide(err, secrets)
}

// The ways in which a call can lose its worker.
var (
	ErrTimeout = errors.New("the program ran past the time limit")
	ErrMemory  = errors.New("the program used more than the memory limit")
	ErrCrashed = errors.New("the program's worker process ended")
)
