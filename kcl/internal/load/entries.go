package load

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/lazy"
)

var variable = lazy.Regexp(`^\$\{(?:PWD|(?:([\w-]+):)?KCL_MOD)\}`)

// A listed is an entry as it is written in a file.
type listed struct{ text, file string }

// An entry is a file or a folder to run. pkg is the dependency that it is listed under, if any.
type entry struct{ path, pkg string }

// A located is a listed entry whose variable has become the folder at which its path starts.
type located struct {
	entry

	base string
}

func (l *loader) locate(ctx context.Context, item listed) (located, error) {
	m := variable().FindStringSubmatch(item.text)
	if m == nil {
		return located{entry{path: item.text}, filepath.Dir(item.file)}, nil
	}
	at := located{entry{filepath.Join(".", item.text[len(m[0]):]), strings.ReplaceAll(m[1], "-", "_")}, l.Root}
	var err error
	if m[0] == "${PWD}" {
		at.base = filepath.Dir(item.file)
	} else if at.pkg != "" {
		if at.base, err = l.external(ctx, at.pkg); at.base == "" && err == nil {
			err = diag.Diagnostic{Pos: diag.Position{File: item.file}, Message: "the entry " + item.text + " names a package that is not a dependency"}
		}
	}
	return at, err
}

// expand makes entries absolute. As in the runtime, a pattern stands for its matches, if it has any.
func (l *loader) expand(ctx context.Context, items ...listed) ([]entry, error) {
	var entries []entry
	for _, item := range items {
		at, err := l.locate(ctx, item)
		if err != nil {
			return nil, err
		}
		paths := []string{at.path}
		if strings.ContainsAny(at.path, "*?[") {
			confined, pattern := l.Jail, filepath.ToSlash(at.path)
			matches, err := confined.Glob(ctx, at.base, pattern)
			if err != nil {
				return nil, err
			}
			later := context.WithoutCancel(ctx)
			l.Seen.Require(func() bool {
				now, err := confined.Glob(later, at.base, pattern)
				return err == nil && slices.Equal(now, matches)
			})
			if len(matches) > 0 {
				paths = matches
			}
		}
		for _, path := range paths {
			entries = append(entries, entry{absolute(at.base, path), at.pkg})
		}
	}
	return entries, nil
}
