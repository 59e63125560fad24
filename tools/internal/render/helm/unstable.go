package helm

import (
	"context"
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
	unstable := regexp.MustCompile(`^(rand.*|shuffle|uuidv4|now|ago|date.*|htmlDate.*|durationRound|gen(Private|CA|Self|Signed).*|htpasswd|bcrypt|encryptAES)$`)
	maps.DeleteFunc(funcs, func(name string, _ any) bool { return !unstable.MatchString(name) })
	return funcs
})

// unstable renders again, as if much later, and returns the templates that then differ.
func (r request) unstable(ctx context.Context, loaded *chartv2.Chart, first map[string]string) []string {
	later := func() time.Time { return time.Now().AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second) }
	_, second, err := r.execute(ctx, loaded, template.FuncMap{"now": later}, nil)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(first)), func(name string) bool { return first[name] == second[name] })
}

// dice keep what those functions have given a render, so that another can get the same.
type dice struct {
	mu    sync.Mutex
	rolls map[string][]reflect.Value
}

func (d *dice) isRolled() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.rolls) > 0
}

// funcs returns the functions for one render. The nth call of each gets what such a call has got before.
func (d *dice) funcs() template.FuncMap {
	funcs := template.FuncMap{}
	for name, f := range unstableFuncs() {
		calls := 0
		funcs[name] = reflect.MakeFunc(reflect.TypeOf(f), func(args []reflect.Value) []reflect.Value {
			d.mu.Lock()
			defer d.mu.Unlock()
			if d.rolls == nil {
				d.rolls = map[string][]reflect.Value{}
			}
			// Their arguments count, as a value may set a length.
			text := fmt.Append(nil, name, calls)
			for _, arg := range args {
				text = fmt.Append(text, " ", arg)
			}
			key := string(text)
			if calls++; d.rolls[key] == nil {
				d.rolls[key] = reflect.ValueOf(f).Call(args)
			}
			return d.rolls[key]
		}).Interface()
	}
	return funcs
}
