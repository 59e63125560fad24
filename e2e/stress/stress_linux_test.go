package stress

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/fetch/fetchtest"
)

func TestMain(m *testing.M) { weft.Main(m) }

func TestWriters(t *testing.T) {
	program, err := weft.Path()
	must(t, err)
	fetchtest.Isolate(t)
	t.Setenv("KRM_FN_RUNTIME", "no-such-engine")
	t.Setenv("KCL_LIB_HOME", t.TempDir())
	moments, err := strconv.Atoi(cmp.Or(os.Getenv("WEFT_STRESS_MOMENTS"), "1"))
	must(t, err)
	for _, s := range scenarios(t) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, program, s)
			t.Run("NoRoom", b.noRoom)
			t.Run("Together", b.together)
			if b.changes == 0 {
				t.Skip(errNoTracing)
			}
			n := min(moments, b.changes)
			for i := range n {
				// A command's own files come after those of the cache, so late moments are favoured.
				moment := b.changes - max(i, b.changes*(i+1)*(i+1)/((n+1)*(n+1)))
				t.Run(fmt.Sprint("Kill", moment), func(t *testing.T) { b.stop(t, moment, syscall.SIGKILL) })
				if i%2 == 1 || n == 1 && b.whole == "" {
					t.Run(fmt.Sprint("Interrupt", moment), func(t *testing.T) { b.stop(t, moment, syscall.SIGINT) })
				}
			}
		})
	}
}

// A bench runs one scenario many times, always from its old state with an empty cache.
type bench struct {
	scenario
	program, start string
	// dir holds the folders work, cache and tmp.
	dir          string
	older, newer state
	changes      int
}

func newBench(t *testing.T, program string, s scenario) *bench {
	t.Helper()
	b := &bench{scenario: s, program: program, dir: filepath.Join(t.TempDir(), "run"), start: t.TempDir()}
	b.reset(t)
	put(t, b.path("work"), s.files)
	for _, line := range s.before {
		if words := strings.Fields(line); words[0] == "mv" {
			must(t, os.Rename(b.path("work", words[1]), b.path("work", words[2])))
		} else if out, err := b.cmd(line).CombinedOutput(); err != nil {
			t.Fatalf("weft %s: %v\n%s", line, err, out)
		}
	}
	must(t, os.CopyFS(b.start, os.DirFS(b.path("work"))))
	b.older = b.state(t)
	b.reset(t)
	changes, _, err := trace(b.cmd(s.command), 0, 0)
	if !errors.Is(err, errNoTracing) {
		must(t, err)
		b.changes = changes
	}
	if b.changes == 0 || maps.Equal(b.older, b.state(t)) {
		b.reset(t)
		if out, err := b.cmd(s.command).CombinedOutput(); err != nil || b.changes > 0 {
			t.Fatalf("the command changed nothing: %v\n%s", err, out)
		}
	}
	b.newer = b.state(t)
	return b
}

func (b *bench) path(elem ...string) string { return filepath.Join(b.dir, filepath.Join(elem...)) }

func (b *bench) reset(t *testing.T) {
	t.Helper()
	must(t, os.RemoveAll(b.dir))
	must(t, os.MkdirAll(b.path("tmp"), 0o755))
	must(t, os.CopyFS(b.path("work"), os.DirFS(b.start)))
}

// cmd runs weft, through the command in front if there is one.
func (b *bench) cmd(line string, front ...string) *exec.Cmd {
	args := append(append(front, b.program), strings.Fields(line)...)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = b.path("work"), append(os.Environ(), "WEFT_CACHE="+b.path("cache"), "TMPDIR="+b.path("tmp"))
	return cmd
}

// A state maps each path in the work folder to the digest of its content.
type state map[string]string

func (b *bench) state(t *testing.T) state {
	t.Helper()
	found, files := state{}, os.DirFS(b.path("work"))
	must(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if found[name] = ""; err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		found[name] = fmt.Sprintf("%.6x", sha256.Sum256(data))
		return err
	}))
	return found
}

func (s state) under(folder string) state {
	s = maps.Clone(s)
	maps.DeleteFunc(s, func(name, _ string) bool { return !strings.HasPrefix(name+"/", folder+"/") })
	return s
}

func (b *bench) stop(t *testing.T, moment int, signal syscall.Signal) {
	b.reset(t)
	_, status, err := trace(b.cmd(b.command), moment, signal)
	must(t, err)
	now := b.state(t)
	if got := now.under(b.whole); !maps.Equal(got, b.older.under(b.whole)) && !maps.Equal(got, b.newer.under(b.whole)) {
		t.Errorf("%s is half written: %v", b.whole, got)
	}
	if signal == syscall.SIGINT && (status.Signaled() || !maps.Equal(now, b.older) && !maps.Equal(now, b.newer)) {
		t.Errorf("status %#x, and a state that is neither old nor new (-new +got):\n%s", status, gocmp.Diff(b.newer, now))
	}
	b.finish(t)
}

func (b *bench) noRoom(t *testing.T) {
	b.reset(t)
	out, err := b.cmd(b.command, "sh", "-c", `ulimit -f 1 && exec "$0" "$@"`).CombinedOutput()
	if text := string(out); err == nil || !strings.Contains(text, "file too large") && !strings.Contains(text, "has no room") {
		t.Errorf("got %v, want a failure that names its cause:\n%s", err, out)
	}
	if diff := gocmp.Diff(b.older, b.state(t)); diff != "" {
		t.Errorf("a failed run changed files (-old +got):\n%s", diff)
	}
	b.finish(t)
}

// together allows a run to give way to another, but not all of them.
func (b *bench) together(t *testing.T) {
	b.reset(t)
	var (
		all      sync.WaitGroup
		outputs  [2][]byte
		failures [2]error
	)
	for i := range outputs {
		all.Go(func() { outputs[i], failures[i] = b.cmd(b.command).CombinedOutput() })
	}
	all.Wait()
	if b.once {
		if failures[0] != nil && failures[1] != nil {
			t.Errorf("both runs failed:\n%s", outputs)
		}
		return
	}
	for i, out := range outputs {
		if text := string(out); failures[i] != nil && !strings.Contains(text, "since it was read") && !strings.Contains(text, "is in the way") {
			t.Errorf("%v:\n%s", failures[i], out)
		}
	}
	if diff := gocmp.Diff(b.newer, b.state(t)); diff != "" {
		t.Errorf("-new +got:\n%s", diff)
	}
}

// finish runs the command again, which must lead to the new state and leave nothing else.
func (b *bench) finish(t *testing.T) {
	t.Helper()
	if b.once && len(b.state(t).under(b.whole)) > 0 {
		return
	}
	if out, err := b.cmd(b.command).CombinedOutput(); err != nil {
		t.Fatalf("the next run failed: %v\n%s", err, out)
	}
	now := b.state(t)
	// A run that was killed at its very end leaves one empty folder, until the next write there.
	maps.DeleteFunc(now, func(name, sum string) bool {
		return sum == "" && strings.HasPrefix(filepath.Base(name), ".weft-staging-")
	})
	if diff := gocmp.Diff(b.newer, now); diff != "" {
		t.Errorf("after the next run (-new +got):\n%s", diff)
	}
	if left, _ := filepath.Glob(b.path("cache", "*", "work", "*")); len(left) > 2 {
		t.Errorf("the cache has more litter than one run can leave: %v", left)
	}
}
