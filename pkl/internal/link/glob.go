package link

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// maxListed bounds the names that one glob may look at.
const maxListed = 100_000

// compileGlob translates Pkl's glob syntax.
func compileGlob(pattern string) (*regexp.Regexp, error) {
	re, inGroup := []byte("(?s)^"), false
	for i := 0; i < len(pattern); i++ {
		switch c, rest := pattern[i], pattern[i:]; {
		case strings.HasPrefix(rest, "**"):
			re = append(re, ".*"...)
			i++
		case c == '*':
			re = append(re, "[^/]*"...)
		case c == '?':
			re = append(re, '.')
		case c == '{' && !inGroup:
			re, inGroup = append(re, "(?:"...), true
		case c == '}' && inGroup:
			re, inGroup = append(re, ')'), false
		case c == ',' && inGroup:
			re = append(re, '|')
		case c == '[':
			class, _, closed := strings.Cut(rest[1:], "]")
			if !closed {
				return nil, fmt.Errorf("the glob `%s` lacks a closing bracket", pattern)
			}
			i += len(class) + 1
			if class = regexp.QuoteMeta(class); strings.HasPrefix(class, "!") {
				class = "^/" + class[1:]
			}
			re = append(re, "["+class+"]"...)
		case c == '\\' && len(rest) > 1:
			i++
			re = append(re, regexp.QuoteMeta(rest[1:2])...)
		default:
			re = append(re, regexp.QuoteMeta(rest[:1])...)
		}
	}
	compiled, err := regexp.Compile(string(re) + "$")
	if err != nil {
		return nil, fmt.Errorf("`%s` is not a valid glob", pattern)
	}
	return compiled, nil
}

// glob returns the references that a pattern stands for, in Pkl's order.
func (r *resolver) glob(ctx context.Context, from place, pattern string) ([]string, error) {
	wild := strings.IndexAny(pattern, `*?[{\`)
	if wild < 0 {
		wild = len(pattern)
	}
	cut := strings.LastIndexByte(pattern[:wild], '/') + 1
	prefix, rest := pattern[:cut], pattern[cut:]
	re, err := compileGlob(rest)
	if err != nil {
		return nil, err
	}
	base, err := r.locate(ctx, from, prefix+".")
	if err != nil {
		return nil, err
	}
	var tree fs.FS
	switch {
	case strings.HasPrefix(pattern, "..."), base.scheme != "file" && base.scheme != "package":
		return nil, fmt.Errorf("cannot expand `%s`: only files and packages can be listed, and not after three dots", pattern)
	case base.scheme == "file":
		tree = confined{r, base.file()}
	default:
		trees, err := r.trees(ctx, base)
		if err != nil {
			return nil, err
		}
		if tree, err = fs.Sub(trees[0], path.Clean("."+base.path)); err != nil {
			return nil, err
		}
	}
	var refs []string
	listed := 0
	var walk func(dir string) error
	walk = func(dir string) error {
		entries, err := fs.ReadDir(tree, dir)
		if listed += len(entries); listed > maxListed {
			return fmt.Errorf("it covers more than %d names", maxListed)
		}
		// As in Pkl, files come before folders, and links are passed over.
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); entry.Type().IsRegular() && re.MatchString(name) {
				if schemePrefix().MatchString(prefix) {
					name = (&url.URL{Path: name}).EscapedPath()
				}
				refs = append(refs, prefix+name)
			}
		}
		for _, entry := range slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() }) {
			name := path.Join(dir, entry.Name())
			if err == nil && (strings.Contains(rest, "**") || strings.Count(name, "/") < strings.Count(rest, "/")) {
				err = walk(name)
			}
		}
		return errors.Join(err, ctx.Err())
	}
	if err := walk("."); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot expand `%s`: %w", pattern, err)
	}
	return refs, nil
}
