package helm

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
)

// unstableFuncs are the template functions whose result can differ from run to run.
var unstableFuncs = sync.OnceValue(func() template.FuncMap {
	funcs := sprig.TxtFuncMap()
	unstable := regexp.MustCompile(`^(rand.*|shuffle|uuidv4|now|ago|date|dateInZone|date_in_zone|htmlDate.*|durationRound|gen(Private|CA|Self|Signed).*|htpasswd|bcrypt|encryptAES)$`)
	maps.DeleteFunc(funcs, func(name string, _ any) bool { return !unstable.MatchString(name) })
	return funcs
})

// unstable renders again, as if much later, and returns the templates that then differ.
func (r request) unstable(ctx context.Context, loaded *chartv2.Chart, first map[string]string) []string {
	second, err := r.execute(ctx, loaded, &dice{Later: true})
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(first)), func(name string) bool { return first[name] == second[name] })
}

// dice keep what those functions have given a render, so that another can get the same.
type dice struct {
	// Rolls are encoded, as they go from one worker to another.
	Rolls map[string][]byte
	// Later sets the clock forward.
	Later bool
}

func (d *dice) isRolled() bool { return len(d.Rolls) > 0 }

// funcs returns the functions for one render. The nth call of each gets what such a call has got before.
func (d *dice) funcs() template.FuncMap {
	if d.Later {
		return template.FuncMap{"now": func() time.Time { return time.Now().AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second) }}
	}
	if d.Rolls == nil {
		d.Rolls = map[string][]byte{}
	}
	funcs := template.FuncMap{}
	for name, f := range unstableFuncs() {
		calls := 0
		funcs[name] = reflect.MakeFunc(reflect.TypeOf(f), func(args []reflect.Value) []reflect.Value {
			// Their arguments count, as a value may set a length.
			text := fmt.Append(nil, name, calls)
			for _, arg := range args {
				text = fmt.Append(text, " ", arg)
			}
			calls++
			return d.roll(string(text), reflect.ValueOf(f), args)
		}).Interface()
	}
	return funcs
}

// roll calls a template function, which gives a value and perhaps an error, unless its value is known.
func (d *dice) roll(key string, f reflect.Value, args []reflect.Value) []reflect.Value {
	if d.Rolls[key] == nil {
		var encoded bytes.Buffer
		results := f.Call(args)
		if len(results) > 1 && !results[1].IsNil() || gob.NewEncoder(&encoded).EncodeValue(results[0]) != nil {
			d.Rolls[key] = nil // It still counts as a roll.
			return results
		}
		d.Rolls[key] = encoded.Bytes()
	}
	// The first caller gets a decoded value too, since a time loses its monotonic reading.
	results := make([]reflect.Value, f.Type().NumOut())
	for i := range results {
		results[i] = reflect.New(f.Type().Out(i)).Elem()
	}
	_ = gob.NewDecoder(bytes.NewReader(d.Rolls[key])).DecodeValue(results[0]) // It was encoded from this type.
	return results
}
