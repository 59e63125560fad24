package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
)

// A Lock is the content of weft.lock. Goroutines can share its methods.
type Lock struct {
	Version int `yaml:"version"`
	// Packages are keyed by their folders.
	Packages map[string]Locked `yaml:"packages,omitempty"`
	// Remotes pin what programs fetch while they are rendered.
	Remotes map[string]string `yaml:"remotes,omitempty"`
	// Dependencies pin those of a Crossplane project, and what they depend on.
	Dependencies map[string]Pin `yaml:"dependencies,omitempty"`

	mu    sync.Mutex
	added bool
}

// Locked is what one generated package was made from.
type Locked struct {
	// Sources has the commit or the digest of each remote source, or of
	// each document that a chart's values schemas refer to.
	Sources map[string]string `yaml:"sources,omitempty"`
	// Entry and Local are digests of an entry of schemas, and of the local files
	// that were read. They pin nothing: they show that the package is stale.
	Entry string `yaml:"entry,omitempty"`
	Local string `yaml:"local,omitempty"`
	// Library is the language and the digest of a copy of one of Weft's libraries.
	Library string `yaml:"library,omitempty"`

	Repository string `yaml:"repository,omitempty"`
	Chart      string `yaml:"chart,omitempty"`
	// Wanted is the version or the range that weft.yaml asked for.
	Wanted  string `yaml:"wanted,omitempty"`
	Version string `yaml:"version,omitempty"`
	Digest  string `yaml:"digest,omitempty"`
}

// readLock also returns the bytes of the file.
func readLock(path string) (*Lock, []byte, error) {
	lock := &Lock{Version: formatVersion, Packages: map[string]Locked{}, Remotes: map[string]string{}}
	data, err := disk.ReadRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		return lock, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	root, problems := decodeFile(Shown(path), data, lock)
	for _, n := range root.Get("packages").Fields() {
		if n.Type() == document.Null {
			problems = append(problems, n.Mismatch("an object"))
		}
		if !isInside(n.Key()) {
			problems = append(problems, n.Problem(diag.InvalidValue, "must be a folder inside the project"))
		}
		// A chart's entry with a part missing would look like one that the user has changed.
		for _, key := range []string{"repository", "chart", "version"} {
			if n.Get("digest") != nil && n.Get(key).Type() == document.Null {
				problems = append(problems, n.ProblemAt(key, diag.Required, "is required"))
			}
		}
	}
	return lock, data, problems.Err()
}

func (l *Lock) encode() ([]byte, error) {
	text := bytes.NewBufferString("# Written by weft. Commit it, and run weft generate --update to move its pins.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := encoder.Encode(l); err != nil {
		return nil, fmt.Errorf("cannot encode %s: %w", LockName, err)
	}
	return text.Bytes(), nil
}

// Pin returns the pin of something that a program fetches, or "".
func (l *Lock) Pin(key string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.Remotes[WithoutCredentials(key)]
}

// SetPin records what a program has fetched.
func (l *Lock) SetPin(key, pin string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if key = WithoutCredentials(key); l.Remotes[key] != pin {
		l.Remotes[key], l.added = pin, true
	}
}

// HasNewPins reports whether a program has fetched what the file does not pin.
func (l *Lock) HasNewPins() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.added
}

// SavePins writes the pins that a render has added, if the project has a weft.yaml.
func (p *Project) SavePins(ctx context.Context) error {
	if !p.Declared || !p.Lock.HasNewPins() {
		return nil
	}
	done, err := p.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer done()
	// Another render may have added its own meanwhile.
	lock, _, err := readLock(p.lockPath())
	if err != nil {
		return err
	}
	p.Lock.mu.Lock()
	maps.Copy(lock.Remotes, p.Lock.Remotes)
	p.Lock.mu.Unlock()
	data, err := lock.encode()
	if err != nil {
		return err
	}
	return output.Replace(Shown(p.lockPath()), data)
}

// WithoutCredentials returns a source without its user information, and with only
// those parts of its query that choose content. The user of an ssh URL is no secret.
func WithoutCredentials(source string) string {
	scheme, rest, isURL := strings.Cut(source, "://")
	if !isURL {
		return source
	}
	rest, query, _ := strings.Cut(rest, "?")
	host, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(host, '@'); at >= 0 && (!strings.HasSuffix(scheme, "ssh") || strings.Contains(host[:at], ":")) {
		rest = rest[at+1:]
	}
	kept := slices.DeleteFunc(strings.Split(query, "&"), func(part string) bool {
		key, _, _ := strings.Cut(part, "=")
		return !slices.Contains([]string{"ref", "tag", "version", "mod"}, key)
	})
	return strings.TrimSuffix(scheme+"://"+rest+"?"+strings.Join(kept, "&"), "?")
}
