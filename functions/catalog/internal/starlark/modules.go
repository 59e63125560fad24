package starlark

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/yamllayout"

	"github.com/weft/weft/internal/document"

	"github.com/qri-io/starlib/encoding/base64"
	"github.com/qri-io/starlib/encoding/csv"
	"github.com/qri-io/starlib/hash"
	"github.com/qri-io/starlib/re"
	"go.starlark.net/lib/json"
	"go.starlark.net/lib/math"
	"go.starlark.net/lib/time"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/weft/weft/functions/krm"
)

type loader func() (starlark.StringDict, error)

var modules = map[string]loader{
	"encoding/base64.star": base64.LoadModule,
	"encoding/csv.star":    csv.LoadModule,
	"encoding/json.star":   ready(json.Module),
	"encoding/yaml.star":   ready(module("yaml", starlark.NewBuiltin("loads", loadYAML), starlark.NewBuiltin("dumps", dumpYAML))),
	"hash.star":            hash.LoadModule,
	"math.star":            ready(math.Module),
	"re.star":              re.LoadModule,
	"time.star":            ready(time.Module),
	"krmfn.star": ready(module("krmfn",
		matcher("match_gvk", []string{"apiVersion"}, []string{"kind"}),
		matcher("match_name", []string{"metadata", "name"}),
		matcher("match_namespace", []string{"metadata", "namespace"}),
	)),
}

func load(_ *starlark.Thread, name string) (starlark.StringDict, error) {
	if modules[name] == nil {
		return nil, fmt.Errorf("the modules are %s", strings.Join(slices.Sorted(maps.Keys(modules)), ", "))
	}
	return modules[name]()
}

func ready(m *starlarkstruct.Module) loader {
	return func() (starlark.StringDict, error) { return starlark.StringDict{m.Name: m}, nil }
}

func module(name string, functions ...*starlark.Builtin) *starlarkstruct.Module {
	m := &starlarkstruct.Module{Name: name, Members: starlark.StringDict{}}
	for _, f := range functions {
		m.Members[f.Name()] = f
	}
	return m
}

// matcher returns a function of a resource and of one string to compare for each path.
func matcher(name string, paths ...[]string) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		var resource *starlark.Dict
		want, targets := make([]string, len(paths)), []any{&resource}
		for i := range want {
			targets = append(targets, &want[i])
		}
		if err := starlark.UnpackPositionalArgs(name, args, kwargs, len(targets), targets...); err != nil {
			return nil, err
		}
		return starlark.Bool(slices.EqualFunc(paths, want, func(path []string, text string) bool { return textAt(resource, path) == text })), nil
	})
}

func textAt(v starlark.Value, path []string) string {
	for _, key := range path {
		dict, ok := v.(*starlark.Dict)
		if !ok {
			return ""
		}
		v, _, _ = dict.Get(starlark.String(key)) // Only a key that has no hash fails.
	}
	text, _ := starlark.AsString(v)
	return text
}

func loadYAML(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var text string
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "source", &text); err != nil {
		return nil, err
	}
	n, err := krm.ParseNode(text)
	if err != nil {
		return nil, fmt.Errorf("loads: %w", err)
	}
	return toScript(yamllayout.Value(n)), nil
}

func dumpYAML(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var v starlark.Value
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "source", &v); err != nil {
		return nil, err
	}
	value, err := fromScript(v, maxAdded)
	if err != nil {
		return nil, fmt.Errorf("dumps: value%w", err)
	}
	text, err := document.FormatYAML(value)
	return starlark.String(text), err
}
