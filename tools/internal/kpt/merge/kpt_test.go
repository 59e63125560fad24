package merge

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/testenv"
)

func TestEqualsKpt(t *testing.T) {
	kpt, dir := testenv.Program(t, "kpt"), t.TempDir()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	run := func(program string, args ...string) {
		t.Helper()
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir, "KRM_FN_RUNTIME=no-such-engine")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s %v: %v\n%s", program, args, err, out)
		}
	}
	read := func(pkg string) Files {
		files, err := kptfile.ReadDir(filepath.Join(dir, pkg), true)
		if err != nil {
			t.Fatal(err)
		}
		return files
	}
	write := func(pkg string, files texts, e edit) {
		e(files)
		for name, data := range files {
			if err := os.WriteFile(filepath.Join(dir, pkg, name), []byte(data), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	repo := "file://" + filepath.ToSlash(dir) + "/repo.git"
	published := texts{
		app:    base[app][len("# Licence.\n---\n") : len(base[app])-len("# The end.\n")],
		config: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: config\ndata:\n  m: one\n  gone: two\n",
	}
	publish := func(tag string, e edit) Files {
		write("repo.git", published, e)
		run("git", "-C", "repo.git", "add", ".")
		run("git", "-C", "repo.git", "-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", tag)
		run("git", "-C", "repo.git", "tag", tag)
		run(kpt, "pkg", "get", repo+"@"+tag, tag)
		return read(tag)
	}
	run("git", "init", "-b", "main", "repo.git")
	run("git", "-C", "repo.git", "remote", "add", "origin", repo)
	origin := publish("v1", sub(app, "- containerPort: 53\n              name: tcp", "- containerPort: 80\n              protocol: TCP\n              name: tcp"))
	upstream := publish("v2", all(
		sub(app, "web:1", "web:2", "--safe", "--slow", "  replicas", "  paused: false\n  minReadySeconds: 5\n  replicas",
			"log:1\n", "log:1\n        - name: proxy\n          image: proxy:1\n          env:\n            - value: b\n              name: A\n",
			"        - name: second\n", ""),
		sub(config, "  gone: two\n", "  z: last\n  a: first\n", "apiVersion", "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: new\n---\napiVersion"),
	))
	write("v1", textsOf(origin), all(
		sub(app, "  name: web\n", "  name: mine\n", "replicas: 1", "replicas: 3", "log:1\n", "log:2\n        - name: own\n          image: own:1\n", "name: udp", "name: dns"),
		sub(config, "m: one", "m: mine\n  own: key"),
	))
	got, conflicts, err := Package(ctx, origin, upstream, read("v1"), Options{})
	if err != nil || len(conflicts) > 0 {
		t.Fatal(err, conflicts)
	}
	run(kpt, "pkg", "update", "v1@v2")
	want := read("v1")
	delete(want, kptfile.Name) // The caller moves the lock.
	delete(got, kptfile.Name)
	if diff := cmp.Diff(textsOf(want), textsOf(got)); diff != "" {
		t.Error(diff)
	}
}
