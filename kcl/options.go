package kcl

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/document"

	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/link"
	"github.com/weft/weft/kcl/internal/load"
)

var everything = &link.Demand{All: true}

// options returns the arguments, and as much of the inputs as can be read. Of two
// with one name, the later wins.
func (r *run) options() ([]*api.Argument, error) {
	var options []*api.Argument
	set := func(name, value string) {
		options = slices.DeleteFunc(options, func(a *api.Argument) bool { return a.Name == name })
		options = append(options, &api.Argument{Name: name, Value: value})
	}
	for _, argument := range slices.Concat(r.Arguments, r.req.Arguments) {
		name, value, ok := strings.Cut(argument, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("the argument %q is not NAME=VALUE", argument)
		}
		set(name, r.asTyped(name, value))
	}
	demand := r.form.Options
	// A private variable that only names an option is then output.
	if r.Settings.ShowHidden {
		demand = everything
	}
	for i := range r.req.Inputs {
		in := &r.req.Inputs[i]
		if wanted := demand.Field(in.Name); wanted != nil {
			if err := admit(in, wanted); err != nil {
				return nil, err
			}
			value := r.input(in, wanted)
			if value.Depth() > maxNesting {
				return nil, tooDeep("the input " + in.Name)
			}
			set(in.Name, r.asData(value).String())
		}
	}
	return options, nil
}

// asTyped quotes a number that would not print back as it was typed, such as the
// version 1.10 or the commit 1234e56. The runtime reads any argument as JSON if it can.
func (p *plan) asTyped(name, argument string) string {
	var number json.Number
	if json.Unmarshal([]byte(argument), &number) != nil || strings.TrimSpace(argument) != number.String() {
		return argument
	}
	if n, err := number.Int64(); err == nil && strconv.FormatInt(n, 10) == argument {
		return argument
	}
	if f, err := number.Float64(); err == nil && load.FloatText(f) == argument && !p.asksForText(name) {
		return argument
	}
	return document.NewString(argument).String()
}

// asksForText reports whether the program reads an option with type="str", which makes "1" of 1.0.
func (p *plan) asksForText(name string) bool {
	call := regexp.MustCompile(`\boption\(\s*(key\s*=\s*)?["']` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `["']([^()]|\([^()]*\))*\btype\s*=\s*["']str["']`)
	return slices.ContainsFunc(p.Files, func(file *load.File) bool {
		return strings.Contains(file.Text, "option(") && call.MatchString(file.Text) // Most text is generated types, which the pattern is slow to search.
	})
}

// readsOption reports whether the program can read the option called name.
func (p *plan) readsOption(name string) bool {
	return len(p.Settings.Overrides) > 0 || p.readable().Field(name) != nil
}

// readableOptions returns what the program can read, even if it is given all.
func (p *plan) readableOptions() *link.Demand {
	if f := p.forms[0](); f.isLinked && !p.Settings.ShowHidden {
		return f.Options
	}
	return p.link(link.Whole).Options
}

func admit(in *engine.Input, demand *link.Demand) error {
	if in.Admit == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(demand.Fields)) {
		if err := in.Admit(name); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) input(in *engine.Input, demand *link.Demand) *document.Node {
	if in.Build != nil {
		if r.built == nil {
			r.built = map[*engine.Input]*document.Node{}
		}
		if r.built[in] == nil {
			r.built[in] = in.Build()
		}
		return prune(r.built[in], demand)
	}
	var fields []*document.Node
	for i := range in.Fields {
		field := &in.Fields[i]
		if wanted := demand.Field(field.Name); wanted != nil {
			fields = append(fields, r.input(field, wanted).As(field.Name))
		}
	}
	if len(fields) == 0 && len(in.Fields) > 0 {
		return placeholder(in.Fields[0].Name)
	}
	return document.NewObject(fields...)
}

func prune(v *document.Node, demand *link.Demand) *document.Node {
	if demand.All || len(v.Fields()) == 0 {
		return v
	}
	var kept []*document.Node
	for _, field := range v.Fields() {
		if wanted := demand.Field(field.Key()); wanted != nil {
			kept = append(kept, prune(field, wanted).As(field.Key()))
		}
	}
	if len(kept) == 0 {
		return placeholder(v.Fields()[0].Key())
	}
	return document.NewObject(kept...)
}

// placeholder stands for a map that has keys, none of which can be read. An empty one would be false.
func placeholder(key string) *document.Node { return document.NewObject(document.NewNull().As(key)) }
