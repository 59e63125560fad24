package driver

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"

	"github.com/apple/pkl-go/pkl"
)

// A host passes on what pkl asks and logs for one evaluator.
type host struct {
	*driver
	evaluator int
}

// options leave pkl nothing to read but a library, what the host serves, and what external readers do.
func (h host) options(from *Options) func(*pkl.EvaluatorOptions) {
	return func(o *pkl.EvaluatorOptions) {
		o.Logger, o.Properties = h, from.Properties
		o.AllowedModules, o.AllowedResources = []string{"pkl:", "repl:"}, []string{"prop:"}
		pkl.WithModuleReader(modules{reader{h, from.Modules, true}})(o)
		pkl.WithResourceReader(resources{reader{h, from.Resources, false}})(o)
		if from.Library != "" {
			o.AllowedModules, o.ModulePaths = append(o.AllowedModules, "modulepath:"), []string{from.Library}
		}
		for scheme, e := range from.ModuleReaders {
			pkl.WithExternalModuleReader(scheme, h.external(e))(o)
		}
		for scheme, e := range from.ResourceReaders {
			pkl.WithExternalResourceReader(scheme, h.external(e))(o)
		}
	}
}

// tell sends an event, unless pkl has repeated it from an earlier call.
func (h host) tell(event Event) bool {
	current := h.current.Load() == int64(h.evaluator)
	if current {
		h.send(event)
	}
	return current
}

func (h host) ask(kind Kind, uri url.URL) ([]byte, error) {
	if !h.tell(Event{Kind: kind, URI: uri.String()}) {
		return nil, errors.New("the call has ended")
	}
	answer := <-h.requests
	if answer.Refusal != "" {
		return nil, errors.New(answer.Refusal)
	}
	// Pkl takes nil for a resource that is absent.
	return append([]byte{}, answer.Content...), nil
}

func (h host) Trace(message, uri string) { h.tell(Event{Kind: Trace, URI: uri, Text: message}) }
func (h host) Warn(message, uri string)  { h.tell(Event{Kind: Warning, URI: uri, Text: message}) }

type (
	reader struct {
		host
		scheme       string
		hierarchical bool
	}
	modules   struct{ reader }
	resources struct{ reader }
)

func (r reader) Scheme() string            { return r.scheme }
func (r reader) HasHierarchicalUris() bool { return r.hierarchical }
func (reader) IsGlobbable() bool           { return false }
func (modules) IsLocal() bool              { return true }

func (reader) ListElements(url.URL) ([]pkl.PathElement, error) {
	return nil, errors.New("this cannot be listed")
}

func (r resources) Read(uri url.URL) ([]byte, error) { return r.ask(Resource, uri) }

func (m modules) Read(uri url.URL) (string, error) {
	text, err := m.ask(Module, uri)
	return string(text), err
}

// readerFlag is the first argument of this program when it runs an external reader in a folder, for which pkl-go has no option.
const readerFlag = "--weft-pkl-reader"

func (d *driver) external(e External) pkl.ExternalReader {
	if e.WorkingDir = cmp.Or(e.WorkingDir, d.left); e.WorkingDir == "" {
		return pkl.ExternalReader{Executable: e.Executable, Arguments: e.Arguments}
	}
	self, err := os.Executable()
	if err != nil {
		d.end(err)
	}
	return pkl.ExternalReader{Executable: self, Arguments: append([]string{readerFlag, e.WorkingDir, e.Executable}, e.Arguments...)}
}

func runReader(dir, executable string, arguments []string) (status int) {
	cmd := exec.Command(executable, arguments...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}
