package variants

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/git"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/tools/internal/kpt/upstream"
)

// A revision is a number, or in older manifests a name such as v1.
type revision string

// MarshalYAML keeps a number a number.
func (r revision) MarshalYAML() (any, error) {
	if n, err := strconv.Atoi(string(r)); err == nil {
		return n, nil
	}
	return string(r), nil
}

// ref is empty for the repository's branch, which is Porch's revision -1.
func (u upstreamRef) ref() string {
	switch n, err := strconv.Atoi(string(u.Revision)); {
	case err != nil:
		return cmp.Or(string(u.Revision), u.WorkspaceName)
	case n > 0:
		return "v" + strconv.Itoa(n)
	}
	return u.WorkspaceName
}

// A location is a folder of a git repository, or without repo one on the disk.
type location struct{ repo, dir, ref, commit string }

// A source is an upstream package. It is shared, and never changes.
type source struct {
	upstream.Tree
	meta metadata
	lock upstream.Record
	// written holds the files as they are in dir, which is on the disk or else in the repository.
	written kptfile.Files
	dir     string
}

// record writes where a package came from into its Kptfile.
func (s *source) record(files kptfile.Files, name string) error {
	if s.lock.Commit == "" { // kpt has no way to name a folder.
		return rewrite(files, kptfile.Name, func(k *yaml.Node) error {
			yamllayout.Delete(k, "upstream", "upstreamLock")
			return nil
		})
	}
	lock := s.lock
	lock.Name = name
	return lock.Write(files)
}

func (s *source) mode(name string) fs.FileMode {
	if s.Executable[name] {
		return 0o755
	}
	return 0
}

// Sources reads each upstream package once. Goroutines can share one.
type Sources struct {
	repos   map[string]string
	fetcher *upstream.Fetcher
	// read returns a package that is on the disk.
	read  func(dir string) (upstream.Tree, error)
	loads sync.Map // From location to func() (*source, error).
}

// NewSources returns sources for which repos, by name, takes the place of Repository objects.
// A value is a folder, or a git repository: a URL, or a path after "git::".
func NewSources(repos map[string]string) *Sources {
	return &Sources{repos: repos, fetcher: upstream.NewFetcher(), read: upstream.Read}
}

func (s *Sources) get(ctx context.Context, in *Input, namespace string, u upstreamRef) (*source, error) {
	at, err := s.locate(in, namespace, u)
	if err != nil {
		return nil, err
	}
	src, err := s.load(ctx, at)
	found, isPlaced := errors.AsType[diag.List](err)
	switch {
	case err == nil:
		return src, nil
	case isPlaced && at.repo == "":
		return nil, found
	case isPlaced:
		dir := filepath.Join(u.Repo, at.dir)
		return nil, found.Map(func(d *diag.Diagnostic) {
			d.Pos.File = filepath.Join(dir, strings.TrimPrefix(filepath.ToSlash(d.Pos.File), path.Join(upstream.Shown, at.dir)))
			d.Related = append(d.Related, diag.Related{Message: dir + " is " + upstream.Describe(kptfile.Git{Repo: at.repo, Directory: at.dir, Ref: at.ref})})
		})
	case errors.Is(err, git.ErrNoRepository):
		return nil, s.address(in, namespace, u).errorf("%v", err)
	case errors.Is(err, fs.ErrNotExist) && at.repo == "":
		return nil, u.at("package").errorf("%v", err)
	case !errors.Is(err, fetch.ErrNotFound):
		return nil, u.place().errorf("%v", err)
	}
	// The tag of a revision is named after the package, so a slip in either is a missing tag. The default branch tells which.
	if _, missing := s.load(ctx, location{repo: at.repo, dir: at.dir}); errors.Is(missing, fetch.ErrNotFound) {
		return nil, u.at("package").errorf("%v", err)
	}
	return nil, u.at("revision").errorf("%v", err)
}

// address returns where an upstream's repository is named.
func (s *Sources) address(in *Input, namespace string, u upstreamRef) place {
	if o := in.repository(namespace, u.Repo); o != nil && s.repos[u.Repo] == "" {
		return placeOf(cmp.Or(o.spec.Get("git", "repo"), o.spec))
	}
	return u.at("repo")
}

func (s *Sources) locate(in *Input, namespace string, u upstreamRef) (location, error) {
	if !isInside(u.Package) {
		return location{}, u.at("package").errorf("the package %q is not a plain path inside the repository", u.Package)
	}
	// A port or a host before a colon, but not a drive.
	isRemote := func(repo string) bool { return strings.Index(repo, ":") > 1 }
	at, base := location{}, "."
	switch given, o := s.repos[u.Repo], in.repository(namespace, u.Repo); {
	case isRemote(given):
		at.repo = strings.TrimPrefix(given, "git::")
	case given != "":
		at.dir = given
	case o == nil:
		advice := cmp.Or(suggest.Hint(u.Repo, in.repositories()), "; add one to the files, or pass --repo "+u.Repo+"=DIR|URL")
		return at, u.at("repo").errorf("there is no Repository %q%s", u.Repo, advice)
	default:
		spec := o.repository
		at, base = location{repo: spec.Git.Repo, dir: spec.Git.Directory, ref: spec.Git.Branch}, filepath.Dir(o.pos.File)
		if at.repo == "" {
			if at.dir = spec.Directory; at.dir == "" {
				return at, o.errorf("the Repository of an upstream needs spec.git.repo or spec.directory")
			}
		}
	}
	if at.repo == "" {
		return location{dir: filepath.Join(disk.Under(base, at.dir), filepath.FromSlash(u.Package))}, nil
	}
	if u.Revision == "" && u.WorkspaceName == "" {
		return at, u.place().errorf("an upstream in git needs revision or workspaceName")
	}
	at.dir, at.ref = path.Join("/", at.dir, u.Package), cmp.Or(u.ref(), at.ref)
	if isRemote(at.repo) {
		return at, nil
	}
	var err error
	if at.repo, err = filepath.Abs(disk.Under(base, at.repo)); err == nil {
		_, err = os.Stat(at.repo)
	}
	if err != nil {
		return at, s.address(in, namespace, u).errorf("cannot read the repository: %v", err)
	}
	return at, nil
}

func (s *Sources) load(ctx context.Context, at location) (*source, error) {
	load, _ := s.loads.LoadOrStore(at, sync.OnceValues(func() (*source, error) {
		read := s.fetch
		if at.repo == "" {
			read = s.readFolder
		}
		src, err := read(ctx, at)
		if err != nil {
			return nil, err
		}
		k, err := kptfile.Parse(path.Join(at.dir, kptfile.Name), src.Files[kptfile.Name])
		if err == nil {
			src.meta, src.dir = metadata(k.Metadata), at.dir
		}
		return src, err
	}))
	return load.(func() (*source, error))() //nolint:errcheck // Nothing else is stored.
}

func (s *Sources) readFolder(_ context.Context, at location) (*source, error) {
	tree, err := s.read(at.dir)
	if err != nil {
		return nil, err
	}
	written := tree.Files
	tree.Files, err = upstream.Stamp(at.dir, written)
	delete(tree.Files, StateName) // The upstream may be a variant itself.
	return &source{Tree: tree, written: written}, err
}

func (s *Sources) fetch(ctx context.Context, at location) (*source, error) {
	from := kptfile.Git{Repo: at.repo, Directory: at.dir, Ref: at.ref}
	snapshot, err := s.fetcher.Fetch(ctx, from, at.commit)
	if err != nil {
		return nil, err
	}
	if at.commit != "" {
		return &source{Tree: snapshot.Tree}, nil
	}
	k, err := kptfile.Parse(kptfile.Name, snapshot.Files[kptfile.Name])
	if err != nil {
		return nil, err
	}
	// This adds the subpackages that have an upstream of their own.
	result, err := s.fetcher.Get(ctx, from, upstream.GetOptions{Name: k.Metadata.Name})
	if err != nil {
		return nil, err
	}
	delete(result.Files, StateName)
	return &source{Tree: result.Tree, lock: snapshot.Record("", upstream.ResourceMerge), written: snapshot.Written}, nil
}
