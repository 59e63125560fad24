package engines

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

// EnvironmentInputs returns the options env and PATH for one run, and a function
// that adds to that run's error, if hidden variables may be its cause.
func (e *Engines) EnvironmentInputs() (inputs []engine.Input, explain func(error) error) {
	var readEnv, readPath atomic.Bool
	inputs = []engine.Input{
		{Name: "env", Admit: e.admitVariable, Build: func() *document.Node {
			readEnv.Store(true)
			return e.environment()
		}},
		{Name: "PATH", Build: func() *document.Node {
			readPath.Store(true)
			return document.NewString(e.environment().Get("PATH").Text())
		}},
	}
	return inputs, func(err error) error {
		// An engine builds both if it cannot tell what a program reads, as when it does not compile.
		if failed, ok := errors.AsType[*engine.ProgramError](err); ok && readEnv.Load() != readPath.Load() && !e.showsAllVariables() {
			last := &failed.Diagnostics[len(failed.Diagnostics)-1]
			last.Related = append(last.Related, diag.Related{Message: "The program sees only the environment variables that --allow-env names"})
		}
		return err
	}
}

// environment returns the variables of the host that programs may see, sorted by name.
func (e *Engines) environment() *document.Node {
	allowed := []string{"*"}
	if e.sandbox != nil {
		allowed = e.sandbox.Env
	}
	var env []*document.Node
	for _, name := range visibleVariables(allowed) {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, document.NewString(value).As(name))
		}
	}
	return document.NewObject(env...)
}

func (e *Engines) showsAllVariables() bool {
	return e.sandbox == nil || slices.Contains(e.allowedEnv, "*")
}

func (e *Engines) admitVariable(name string) error {
	if e.showsAllVariables() || slices.Contains(e.allowedEnv, name) {
		return nil
	}
	return fmt.Errorf("the program reads the environment variable %s, which needs --allow-env %[1]s", name)
}

// visibleVariables spells out *, so as to leave out the credentials of sources.
func visibleVariables(allowed []string) []string {
	names := slices.Clone(allowed)
	if slices.Contains(allowed, "*") {
		for _, pair := range os.Environ() {
			name, _, _ := strings.Cut(pair, "=")
			names = append(names, name)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == "" || name == "*" || strings.HasPrefix(name, credentialsPrefix)
	})
	slices.Sort(names)
	return slices.Compact(names)
}
