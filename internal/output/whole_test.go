package output

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestWhatAKilledRunLeftIsCleared(t *testing.T) {
	for name, tc := range map[string]struct {
		write func(target string) error
		want  tree
	}{
		"Replace": {func(target string) error { return Replace(target, []byte("1")) }, tree{"out": "1"}},
		"Apply":   {func(target string) error { return Apply(target, []Edit{{Path: "a/b", New: []byte("1")}}) }, tree{"out/a/b": "1"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			target := filepath.Join(dir, "out")
			put(t, workshopFor(target), tree{draftName + "/half": "x"})
			must(t, tc.write(target))
			wantTree(t, dir, tc.want)
		})
	}
}

func TestParentOfALinkIsTheSystems(t *testing.T) {
	for name, write := range map[string]func(target string) error{
		"Replace": func(target string) error { return Replace(target, nil) },
		"Apply":   func(target string) error { return Apply(target, []Edit{{Path: "a", New: []byte("1")}}) },
		"Write": func(target string) error {
			_, err := Write(target, []File{{Path: "a"}})
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			put(t, dir, tree{"real/sub/a": ""})
			must(t, os.Symlink(filepath.Join(dir, "real", "sub"), filepath.Join(dir, "link")))
			must(t, write(dir+"/link/../out"))
			if found, _ := filepath.Glob(filepath.Join(dir, "real", "out")); len(found) != 1 {
				t.Error("real/out was not made")
			}
			if entries, _ := os.ReadDir(dir); len(entries) != 2 {
				t.Errorf("beside the link are %v", entries)
			}
		})
	}
}

func TestWorkshopIsNeverALink(t *testing.T) {
	other, target := t.TempDir(), filepath.Join(t.TempDir(), "out")
	put(t, other, tree{draftName: "theirs"})
	must(t, os.Symlink(other, workshopFor(target)))
	if err := Replace(target, nil); err == nil || !strings.Contains(err.Error(), "reserved") {
		t.Errorf("got %v, want a refusal", err)
	}
	wantTree(t, other, tree{draftName: "theirs"})
}

func TestReplacersTakeTurns(t *testing.T) {
	dir := t.TempDir()
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			if err := Replace(filepath.Join(dir, "a", "b"), []byte("1")); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	wantTree(t, dir, tree{"a/b": "1"})
}

// FuzzPaths writes one set of paths over another. Each write must happen exactly or not at all.
func FuzzPaths(f *testing.F) {
	for _, seed := range [][2]string{
		{"a|b/c", "a/b|b"}, {"a", "../a"}, {"version 2|# x| a ", "a"}, {"a", ".GIT/config"}, {".weft-staging-0/a", "a\nb"}, {"a/b", "a/./b|a//c"}, {"\ufeffa", "\xff"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		parent, want := t.TempDir(), tree{}
		for i, list := range []string{first, second} {
			files := tree{}
			for name := range strings.SplitSeq(list, "|") {
				files[name] = string(rune('0' + i))
			}
			dir := filepath.Join(parent, "out")
			if _, err := Write(dir, files.files()); err == nil {
				want = tree{}
				for name, text := range files.recorded() {
					want["out/"+name] = text
					if name != RecordName && slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), IsReserved) {
						t.Errorf("wrote %q", name)
					}
				}
				if changes, err := Diff(dir, files.files()); err != nil || len(changes) > 0 {
					t.Errorf("after a write, got %v and %v", changes, err)
				}
			}
			wantTree(t, parent, want)
		}
	})
}
