package kustomize

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/git"
	"github.com/weft/weft/internal/lazy"
)

// A checkout is a repository in the cache.
type checkout struct{ dir, repository, ref string }

var (
	webURL = lazy.Regexp(`(?i)^https?://`)
	// repositoryHost matches all that kustomize could take for the start of a git URL.
	repositoryHost = lazy.Regexp(`(?i)^(git::)?(file://|(ssh|https?)://[^/]*/|[a-z][a-z0-9-]*@[^/:]*[/:]|github\.com[/:])`)

	// pathKeys are those under which built-in plugins name files.
	pathKeys = []string{"path", "paths", "files", "env", "envs", "replacements", "targetFilePath"}
)

func isURL(entry string) bool { return webURL().MatchString(entry) }

func isRepository(entry string) bool { return repositoryHost().MatchString(entry) }

// namesURL reports whether the configuration of a built-in plugin gives a URL for a file.
func namesURL(value *document.Node, isPath bool) bool {
	if _, afterKey, _ := strings.Cut(value.Text(), "="); isPath && (isURL(value.Text()) || isURL(afterKey)) {
		return true
	}
	return slices.ContainsFunc(value.Items(), func(item *document.Node) bool { return namesURL(item, isPath) }) ||
		slices.ContainsFunc(pathKeys, func(key string) bool { return value.Get(key) != nil && namesURL(value.Get(key), true) })
}

// remote fetches a file or a repository. An https URL can be either: where its
// form does not tell, it is tried as a file first, as kustomize does.
func (p *plan) remote(ctx context.Context, l *layer, entry *string, as use) error {
	written := *entry
	address, _, _ := strings.Cut(written, "?")
	source, err := parseRepository(written)
	isFile := as&asFolder == 0 || as != asFolder && isURL(written) && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(address))
	var asFile error
	if isFile || as != asFolder && isURL(written) && (err != nil || source.Ref == "" && !git.Is(address) && p.opts.Pins.Pin(repositoryKey(source)) == "") {
		label := fetch.Redact(written)
		var data []byte
		if data, asFile = p.download(ctx, l, written, !isFile); asFile == nil {
			if as&asYAML == 0 {
				*entry = p.add(l, label, data)
				return nil
			}
			*entry = p.add(l, label, portable(data))
			return p.note(label, data)
		}
		asFile = fmt.Errorf("cannot fetch %s: %w", label, asFile)
		if isFile || err != nil || errors.Is(asFile, fetch.ErrMismatch) || errors.Is(asFile, fetch.ErrUnreachable) {
			return asFile
		}
	}
	if err != nil {
		return err
	}
	dir, within, err := p.clone(ctx, source)
	if err != nil {
		return errors.Join(asFile, fmt.Errorf("cannot fetch the repository %s: %w", source, err))
	}
	if *entry, err = filepath.Rel(l.dir, dir); err != nil {
		return err
	}
	return p.folder(ctx, dir, within)
}

func (p *plan) download(ctx context.Context, l *layer, address string, mayBePage bool) ([]byte, error) {
	if c, _, ok := p.checkoutOf(l.dir); ok {
		if err := p.opts.Fetch.AdmitFrom(address, c.repository); err != nil {
			return nil, err
		}
	}
	key := fetch.PinKey(address)
	file, err := p.opts.Fetch.Download(ctx, address, p.opts.Pins.Pin(key))
	if err != nil {
		return nil, err
	}
	data, err := document.ReadFile(file.Path)
	if err != nil {
		return nil, err
	}
	if mayBePage && bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) {
		return nil, errors.New("it is a web page, and not YAML")
	}
	p.opts.Pins.SetPin(key, file.Digest.String())
	return data, nil
}

// clone returns the source's folder, and that of its repository.
func (p *plan) clone(ctx context.Context, source git.Source) (dir, root string, err error) {
	key := repositoryKey(source)
	got, err := git.Fetch(ctx, p.opts.Fetch, source, p.opts.Pins.Pin(key))
	if err != nil {
		return "", "", err
	}
	root = disk.Real(got.Root)
	p.opts.Pins.SetPin(key, got.Commit)
	p.checkouts = append(p.checkouts, checkout{root, source.Repository, source.Ref})
	dir, err = filepath.EvalSymlinks(filepath.Join(root, source.Path))
	return dir, root, err
}

// repositoryKey leaves out the path, so that all folders of one ref come from one commit.
func repositoryKey(source git.Source) string {
	if source.Ref == "" {
		return source.Repository
	}
	return source.Repository + "?ref=" + source.Ref
}

// parseRepository reads a git URL by kustomize's rules, which differ from those of
// a source in where the repository ends and in the parameters.
func parseRepository(entry string) (git.Source, error) {
	address, query, _ := strings.Cut(entry, "?")
	host := repositoryHost().FindString(address)
	rest := address[len(host):]
	if strings.HasPrefix(strings.ToLower(host), "git::") {
		host = host[len("git::"):]
	}
	switch lower := strings.ToLower(host); {
	case lower == "github.com/" || lower == "github.com:":
		host = "https://github.com/"
	case !strings.Contains(host, "://") && host != "":
		host = host[:len(host)-1] + ":"
	}
	repository, inner := rest, ""
	if before, after, ok := strings.Cut(rest, "_git/"); ok {
		name, below, _ := strings.Cut(after, "/")
		repository, inner = before+"_git/"+name, below
	} else if before, after, ok := strings.Cut(rest, "//"); ok {
		repository, inner = before, after
	} else if before, after, ok := strings.Cut(rest, ".git/"); ok {
		repository, inner = before+".git", after
	} else if parts := strings.SplitN(rest, "/", 3); len(parts) == 3 && !strings.EqualFold(host, "file://") && !strings.HasSuffix(rest, ".git") {
		repository, inner = parts[0]+"/"+parts[1], parts[2]
	}
	address = host + repository + "//" + strings.TrimPrefix(inner, "/")
	// kustomize ignores a malformed query too. A plus in a ref stays one.
	parameters, _ := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B"))
	for _, name := range []string{"ref", "version"} {
		if ref := parameters.Get(name); ref != "" {
			return git.Parse(address + "?ref=" + url.QueryEscape(ref))
		}
	}
	return git.Parse(address)
}
