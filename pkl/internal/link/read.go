package link

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
)

// ReadScheme is that of the URIs by which read.pkl asks the host, which go on
// with RUN/MODULE/VERB/ and the program's own URI in base64.
const ReadScheme = "weft-read"

// HostScheme is that of a run's inputs, and of its calls of the host.
const HostScheme = "weft"

const (
	inputPrefix = HostScheme + ":input/"
	callPrefix  = HostScheme + ":call/"
)

// errExternal has read.pkl leave a read to one of the project's external readers.
var errExternal = errors.New("external")

func absent(format string, args ...any) error { return fetch.Errorf(fs.ErrNotExist, format, args...) }

// Resource answers read.pkl. The protocol cannot say that a resource is absent, so
// any answer but content begins with RUN/MODULE and a letter for what went wrong.
func (r *Run) Resource(ctx context.Context, uri string) []byte {
	if data, ok := r.reads[uri]; ok {
		return data
	}
	parts := strings.SplitN(strings.TrimPrefix(uri, ReadScheme+":"), "/", 4)
	if len(parts) != 4 || parts[0] != r.id {
		return nil
	}
	index, err := strconv.Atoi(parts[1])
	ref, decodeErr := base64.StdEncoding.DecodeString(parts[3])
	if err != nil || decodeErr != nil || index < 0 || index >= len(r.program.modules) {
		return nil
	}
	if r.resolver == nil {
		r.resolver = r.program.resolver.forRun(r.req.Fetch)
		r.resolver.source = r.req.Source
	}
	var data []byte
	r.refused = answer{}
	from := r.program.modules[index].place
	scheme := strings.TrimSuffix(schemePrefix().FindString(string(ref)), ":")
	if !slices.Contains([]string{"", "file", "prop", "weft", "package"}, scheme) {
		r.req.NoteVolatile()
	}
	switch _, external := r.resolver.settings.ResourceReaders[scheme]; {
	case external:
		err = errExternal
	case parts[2] == "list":
		data, err = r.list(ctx, from, scheme, string(ref))
	case parts[2] == "uri":
		var at place
		at, err = r.resolver.locate(ctx, from, string(ref))
		data = []byte(at.String())
	default:
		data, err = r.read(ctx, from, scheme, string(ref))
		r.note(string(ref), data)
	}
	mark, isCall := r.id+"/"+parts[1], strings.HasPrefix(string(ref), callPrefix)
	switch err := confine.Note(ctx, err); {
	case errors.Is(err, errExternal):
		data = []byte(mark + "X")
	case errors.Is(err, fs.ErrNotExist) && !isCall:
		data = []byte(mark + "A" + err.Error())
	case err != nil:
		data = []byte(mark + "E" + err.Error())
	}
	if r.replay == nil && !isCall {
		r.reads[uri] = data
	}
	return data
}

func (r *Run) read(ctx context.Context, from place, scheme, ref string) ([]byte, error) {
	if build := r.req.Resources[ref]; build != nil {
		return build()
	}
	if name, ok := strings.CutPrefix(ref, inputPrefix); ok {
		return r.input(name)
	}
	if call, ok := strings.CutPrefix(ref, callPrefix); ok {
		return r.call(ctx, call)
	}
	res := r.resolver
	if scheme == "env" || scheme == "prop" {
		if err := allowed(res.settings.AllowedResources, "allowedResources", ref); err != nil {
			return nil, err
		}
		name := ref[len(scheme)+1:]
		if decoded, err := url.PathUnescape(name); err == nil {
			name = decoded
		}
		if value, ok := r.variables(scheme)[name]; ok {
			return []byte(value), nil
		}
		if scheme == "env" && !res.seesVariable(name) {
			return nil, &confine.Refusal{Need: confine.Variable(name), Err: absent("cannot read `%s`: the host's environment is hidden; --allow-env %s allows it", ref, name)}
		}
		return nil, absent("cannot find resource `%s`", ref)
	}
	at, err := res.locate(ctx, from, ref)
	if err == nil {
		err = errors.Join(allowed(res.settings.AllowedResources, "allowedResources", at.names()...), res.mayReach(at, ref))
	}
	if err != nil {
		return nil, err
	}
	if at.remote() {
		// What a URL holds is data, so it is asked for each time.
		res = res.forRun(res.fetch)
		res.fetch.Policy = fetch.Refresh
	}
	return res.content(ctx, at)
}

// mayReach refuses a confined program a URL, or a package that it does not depend on.
func (r *resolver) mayReach(at place, ref string) error {
	_, library := r.libraryName(at.root)
	foreign := at.scheme == "package" && r.packages[at.root] == nil && !library && !strings.HasPrefix(ref, "@")
	if r.sandbox != nil && !r.sandbox.Network && (at.remote() || foreign) {
		return confine.Refuse(confine.Network, "cannot read `%s`: the program may not use the network; --allow-network allows it", at)
	}
	return nil
}

func (r *resolver) seesVariable(name string) bool {
	return r.sandbox == nil || slices.Contains(r.sandbox.Env, name) || slices.Contains(r.sandbox.Env, "*")
}

// variables returns all that can be read under env: or prop:.
func (r *Run) variables(scheme string) map[string]string {
	if scheme == "prop" {
		return r.properties
	}
	if env := r.resolver.settings.Env; env != nil {
		return env
	}
	env := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); r.resolver.seesVariable(name) {
			env[name] = value
		}
	}
	return env
}

// list returns the keys of a globbed read, as JSON.
func (r *Run) list(ctx context.Context, from place, scheme, pattern string) ([]byte, error) {
	keys := []string{}
	if scheme == "env" || scheme == "prop" {
		re, err := compileGlob(pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(r.variables(scheme))) {
			if key := scheme + ":" + (&url.URL{Path: name}).EscapedPath(); re.MatchString(key) {
				keys = append(keys, key)
			}
		}
		return json.Marshal(keys)
	}
	if at, err := r.resolver.locate(ctx, from, pattern); err == nil {
		if err := r.resolver.mayReach(at, pattern); err != nil {
			return nil, err
		}
	}
	found, err := r.resolver.glob(ctx, from, pattern)
	if err != nil {
		return nil, err
	}
	return json.Marshal(append(keys, found...))
}

func (r *Run) input(ref string) ([]byte, error) {
	find := func(inputs []engine.Input, name string) int {
		return slices.IndexFunc(inputs, func(in engine.Input) bool { return in.Name == name })
	}
	name, field, nested := strings.Cut(ref, "/")
	if i := find(r.req.Inputs, name); i >= 0 {
		in := r.req.Inputs[i]
		if !nested {
			return document.AppendJSON(nil, in.Value()), nil
		}
		if in.Build != nil {
			if value := in.Build().Get(field); value != nil {
				return document.AppendJSON(nil, value), nil
			}
		} else if i := find(in.Fields, field); i >= 0 {
			return document.AppendJSON(nil, in.Fields[i].Value()), nil
		}
	}
	return nil, absent("cannot find resource `%s%s`: this run has no such input", inputPrefix, ref)
}
