package engines

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/git"
	"github.com/weft/weft/internal/fetch/oci"
	"github.com/weft/weft/kcl"
	"github.com/weft/weft/pkl"
)

// fetchRemote returns the file or folder in the cache that a source names.
func (e *Engines) fetchRemote(ctx context.Context, client fetch.Client, lang *Language, source string) (string, error) {
	if lang == KCL {
		source, client.Logins = git.FromKCL(source), kcl.Logins()
	}
	switch classify(source) {
	case ociSource:
		return pull(ctx, client, source)
	case gitSource:
		s, err := git.Parse(source)
		if err != nil {
			return "", err
		}
		if e.sandbox != nil && (strings.HasPrefix(strings.ToLower(s.Repository), "file:") || filepath.IsAbs(s.Repository)) {
			return "", errors.New("a function cannot read a repository on its own host; serve it over https or ssh")
		}
		checkout, err := git.Fetch(ctx, client, s, "")
		return checkout.Path, err
	default:
		return download(ctx, client, lang, source)
	}
}

func pull(ctx context.Context, client fetch.Client, source string) (string, error) {
	source, module := cutParameter(source, "mod")
	source, below := cutSubpath(source)
	ref, err := oci.Parse(source)
	if err != nil {
		return "", err
	}
	artifact, err := oci.Pull(ctx, client, ref, "")
	if err != nil {
		return "", err
	}
	layers := artifact.Manifest.Layers
	i := slices.IndexFunc(layers, func(l ocispec.Descriptor) bool { return isArchive(l.Annotations[ocispec.AnnotationTitle]) })
	if i < 0 && len(layers) != 1 {
		return "", fmt.Errorf("it is not a package: none of its %d layers is titled as an archive", len(layers))
	}
	root, err := artifact.Tree(ctx, layers[max(i, 0)])
	if err == nil {
		root, err = within(root, below)
	}
	if err != nil || module == "" {
		return root, err
	}
	name, version, _ := strings.Cut(strings.Replace(module, "%3A", ":", 1), ":")
	return kcl.FindPackage(root, name, version)
}

func download(ctx context.Context, client fetch.Client, lang *Language, source string) (string, error) {
	source, pin := cutParameter(source, "checksum")
	source, format := cutParameter(source, "archive")
	source, below := cutSubpath(source)
	file, err := client.Download(ctx, source, pin)
	if err != nil {
		return "", err
	}
	name := path.Base(fetch.Redact(source))
	if isArchive(name) || isArchive("."+format) || below != "" {
		root, err := client.Tree(ctx, file.Path)
		if err != nil {
			return "", err
		}
		return within(root, below)
	}
	if !bareFile().MatchString(name) || path.Ext(name) != lang.Extension() {
		name = "main" + lang.Extension()
	}
	store, err := client.Cache()
	if err != nil {
		return "", err
	}
	// A program may read its own folder, so it gets one to itself.
	dir, err := store.Tree(ctx, "program "+file.Digest.String()+" "+name, func(dir string) error {
		data, err := os.ReadFile(file.Path)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), data, 0o644)
	})
	return filepath.Join(dir, name), err
}

// importsNeighbours reports whether a lone Pkl module needs files beside it on its
// server, which only pkl can then fetch. A server cannot be listed, so a glob
// does not count. An address with secrets is never handed on.
func importsNeighbours(file, source string) bool {
	if filepath.Ext(file) != Pkl.Extension() || source != Redact(source) {
		return false
	}
	if _, below := cutSubpath(source); below != "" {
		return false
	}
	text, _ := os.ReadFile(file) // The engine reports a file that cannot be read.
	imports, _ := pkl.References(string(text))
	return slices.ContainsFunc(imports, func(ref string) bool { return !strings.ContainsAny(ref, ":@*") })
}

func isArchive(name string) bool {
	return slices.ContainsFunc([]string{".tar", ".tgz", ".tar.gz", ".zip"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

// cutParameter removes one parameter, and leaves the others as they are spelt,
// since a URL may be signed.
func cutParameter(source, name string) (rest, value string) {
	address, query, _ := strings.Cut(source, "?")
	var kept []string
	for pair := range strings.SplitSeq(query, "&") {
		if v, ok := strings.CutPrefix(pair, name+"="); ok {
			value = v
		} else if pair != "" {
			kept = append(kept, pair)
		}
	}
	if len(kept) > 0 {
		address += "?" + strings.Join(kept, "&")
	}
	return address, value
}

// cutSubpath removes the PATH of SCHEME://ADDRESS//PATH?QUERY.
func cutSubpath(source string) (rest, below string) {
	address, query, hasQuery := strings.Cut(source, "?")
	scheme, address, _ := strings.Cut(address, "://")
	address, below, _ = strings.Cut(address, "//")
	if hasQuery {
		address += "?" + query
	}
	return scheme + "://" + address, below
}

func within(root, below string) (string, error) {
	if below == "" {
		return root, nil
	}
	if !filepath.IsLocal(below) {
		return "", fmt.Errorf("%s leads outside the archive", below)
	}
	file := filepath.Join(root, below)
	if !disk.Leads(file) {
		return "", fmt.Errorf("the archive holds no %s", below)
	}
	return file, nil
}
