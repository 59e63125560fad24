package pkgupdate

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/testenv"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "function" {
		os.Exit(asFunction(os.Args[2], os.Args[3]))
	}
	weft.Main(m)
}

type files = map[string]string

// A world is a repository, with the package in its folder app, and a folder for each copy.
type world struct {
	*testing.T
	dir string
}

func newWorld(t *testing.T, v1 files) world {
	t.Helper()
	w := world{t, t.TempDir()}
	w.write("repo/README", "")
	w.must("repo", "git", "init", "--quiet", "--initial-branch=main")
	w.release("v1", v1)
	return w
}

// release makes these the package's files, and tags them.
func (w world) release(tag string, all files) {
	w.Helper()
	w.check(os.RemoveAll(filepath.Join(w.dir, "repo", "app")))
	for name, text := range all {
		w.write("repo/app/"+name, text)
	}
	w.must("repo", "git", "add", ".")
	w.must("repo", "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "--allow-empty", "-m", tag)
	w.must("repo", "git", "tag", tag)
}

func (w world) address(ref string) string {
	return "file://" + filepath.ToSlash(w.dir) + "/repo.git/app" + ref
}

func (w world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) command(dir, program string, args ...string) *exec.Cmd {
	w.Helper()
	path, err := weft.Path()
	w.check(err)
	if program != "weft" {
		path = testenv.Program(w.T, program)
	}
	cmd := exec.CommandContext(w.Context(), path, args...)
	cmd.Dir = filepath.Join(w.dir, dir)
	w.check(os.MkdirAll(cmd.Dir, 0o755))
	cmd.Env = append(os.Environ(), "KRM_FN_RUNTIME=no-such-engine", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"KPT_CACHE_DIR="+filepath.Join(w.dir, "kpt-cache"), "WEFT_CACHE="+filepath.Join(w.dir, "weft-cache"))
	return cmd
}

func (w world) must(dir, program string, args ...string) {
	w.Helper()
	if out, err := w.command(dir, program, args...).CombinedOutput(); err != nil {
		w.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
}

func (w world) write(name, text string) {
	w.Helper()
	name = filepath.Join(w.dir, name)
	w.check(os.MkdirAll(filepath.Dir(name), 0o755))
	w.check(os.WriteFile(name, []byte(text), 0o644))
}

func (w world) read(dir string) files {
	w.Helper()
	all, root := files{}, os.DirFS(filepath.Join(w.dir, dir))
	w.check(fs.WalkDir(root, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, name)
		all[name] = string(data)
		return err
	}))
	return all
}

// An edit replaces text in a file. With no old text it writes the file, or with neither removes it.
type edit struct{ file, old, new string }

func (w world) edited(before files, edits []edit) files {
	w.Helper()
	after := maps.Clone(before)
	for _, e := range edits {
		switch {
		case e.old == "" && e.new == "":
			delete(after, e.file)
		case e.old == "":
			after[e.file] = e.new
		case !strings.Contains(after[e.file], e.old):
			w.Fatalf("%s has no %q", e.file, e.old)
		default:
			after[e.file] = strings.Replace(after[e.file], e.old, e.new, 1)
		}
	}
	return after
}

func (w world) edit(dir string, edits []edit) {
	w.Helper()
	after := w.edited(w.read(dir), edits)
	w.check(os.RemoveAll(filepath.Join(w.dir, dir)))
	for name, text := range after {
		w.write(dir+"/"+name, text)
	}
}

func (w world) equal(what string, want, got files) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
