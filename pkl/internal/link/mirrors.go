package link

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/lazy"
)

// settingsModule is what the user's settings amend.
const settingsModule = "pkl:settings"

// HTTP is the http block of a project or of the user's settings. A nil field is unset.
type HTTP struct {
	Rewrites map[string]string `json:"rewrites"`
	// Headers are by glob, and then by name.
	Headers map[string]map[string][]string `json:"headers"`
}

// Format keeps credentials out of whatever prints the settings.
func (HTTP) Format(f fmt.State, _ rune) { _, _ = fmt.Fprint(f, "<http>") }

// userSettings are read once. Their fault is reported only to a program that has to download.
type userSettings struct {
	HTTP
	err error
}

// route returns the way to the network. As in pkl, a project's rewrites or headers take the place
// of the user's. A confined program gets only the user's mirrors, and none that has a login.
func (r *resolver) route() (fetch.Route, error) {
	user, own := r.user.HTTP, r.settings.HTTP
	if r.sandbox != nil {
		own = HTTP{Rewrites: maps.Clone(user.Rewrites)}
		maps.DeleteFunc(own.Rewrites, func(_, to string) bool {
			u, err := url.Parse(to)
			return err != nil || u.User != nil
		})
		return fetch.Route{Rewrites: own.Rewrites}, r.user.err
	}
	if own.Rewrites == nil {
		own.Rewrites = user.Rewrites
	}
	if own.Headers == nil {
		own.Headers = user.Headers
	}
	route := fetch.Route{Rewrites: own.Rewrites}
	for _, pattern := range slices.Sorted(maps.Keys(own.Headers)) {
		match, err := compileGlob(pattern)
		if err != nil {
			return route, fmt.Errorf("cannot use http.headers: %w", err)
		}
		rule := fetch.HeaderRule{Match: match, Header: http.Header{}}
		for name, values := range own.Headers[pattern] {
			rule.Header[http.CanonicalHeaderKey(name)] = values
		}
		route.Headers = append(route.Headers, rule)
	}
	return route, r.user.err
}

// pklFolders returns the places of one of pkl's folders, in the order in which 0.33 tries them.
func pklFolders(xdg, windows, underHome string) []string {
	var dirs []string
	add := func(base string, names ...string) {
		if filepath.IsAbs(base) {
			dirs = append(dirs, filepath.Join(base, filepath.Join(names...)))
		}
	}
	add(os.Getenv(xdg), "pkl")
	if runtime.GOOS == "windows" {
		add(os.ExpandEnv(windows))
	}
	home, _ := os.UserHomeDir() // Without one, nothing is found there.
	add(home, underHome, "pkl")
	return dirs
}

// inOldHome returns a path in the one folder that pkl used before 0.33, if there is a home.
func inOldHome(name string) []string {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	return []string{filepath.Join(home, ".pkl", name)}
}

// settingsFile returns the user's settings.pkl, or "".
func settingsFile() string {
	dirs := pklFolders("XDG_CONFIG_HOME", "$APPDATA/pkl", ".config")
	for _, dir := range filepath.SplitList(cmp.Or(os.Getenv("XDG_CONFIG_DIRS"), "/etc/xdg")) {
		dirs = append(dirs, filepath.Join(dir, "pkl"))
	}
	for _, dir := range append(dirs, inOldHome("")...) {
		name := filepath.Join(dir, "settings.pkl")
		if disk.Leads(name) && filepath.IsAbs(name) {
			return name
		}
	}
	return ""
}

// userSettings returns those of the user's own pkl. It takes a worker, so it cannot wait until a run reads a URL.
func (l *Linker) userSettings(ctx context.Context, client fetch.Client) userSettings {
	l.userMu.Lock()
	defer l.userMu.Unlock()
	if l.user != nil {
		return *l.user
	}
	var user userSettings
	if name := settingsFile(); name != "" {
		if user.HTTP, user.err = l.readSettings(ctx, client, name, false); user.err != nil {
			user.HTTP, user.err = l.readSettings(ctx, client, name, true)
		}
	}
	if user.err == nil {
		l.user = &user
	}
	return user
}

func (l *Linker) readSettings(ctx context.Context, client fetch.Client, name string, standIn bool) (settings HTTP, err error) {
	r := l.newResolver(client, nil)
	r.standIn = standIn
	program, err := r.link(ctx, filePlace(name), "")
	if err != nil {
		return settings, err
	}
	program.Fresh = true // No evaluator is left holding the headers.
	text, err := l.describe(ctx, program, engine.Request{Fetch: client}, "routeOf")
	if err != nil {
		return settings, withoutValues(name, err)
	}
	if json.Unmarshal([]byte(text), &settings) != nil {
		return settings, r.faultIn(filePlace(name), diag.InvalidInput, "it must amend %q", settingsModule)
	}
	return settings, nil
}

var (
	setsHeaders = lazy.Regexp(`\bheaders\s*[{=]`)
	// onlyNames matches those of pkl's messages that only name something.
	onlyNames = lazy.Regexp("^Cannot find (property|resource) `[\\w:]+`")
)

// withoutValues returns pkl's error without its message and its source line, either of which may quote a header.
func withoutValues(file string, err error) error {
	failure, ok := errors.AsType[*engine.ProgramError](err)
	if !ok || failure.Cause != nil {
		return err
	}
	first := failure.Diagnostics[0]
	message := fmt.Sprintf("cannot evaluate these settings, which may hold credentials; pkl eval %s says why", file)
	if missing := onlyNames().FindString(first.Message); missing != "" {
		message = missing + ": " + message
	}
	return engine.Failed(diag.Diagnostic{Pos: cmp.Or(first.Pos, diag.Position{File: file}), Message: message})
}
