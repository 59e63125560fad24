package publish_test

import (
	"archive/zip"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/tools/internal/publish"
)

func TestIgnoredFiles(t *testing.T) {
	testenv.Program(t, "git")
	for name, c := range map[string]struct {
		files files
		// git has commands to run in the folder above the package.
		git  []string
		want string
	}{
		"NoRepository": {
			files: files{
				".gitignore": "*.log\n", "p/.gitignore": "/out\n*.txt\n!keep.txt\n", "p/sub/.gitignore": "!b.txt\nc*\n", "p/out/s.yaml": "", "p/out/link": "-> /nowhere",
				"p/a.log": "", "p/a.txt": "", "p/keep.txt": "", "p/sub/b.txt": "", "p/sub/c.k": "", "p/sub/out": "", "p/alias": "-> out/s.yaml", "p/same": "-> sub",
			},
			want: "keep.txt same/b.txt same/out sub/b.txt sub/out",
		},
		"Repository": {
			files: files{".git/info/exclude": "mine\n", ".gitignore": "*.txt\n", "p/mine": "", "p/a.txt": "", "p/tracked.txt": "", "p/inner/.gitignore": "b\n", "p/inner/a": "", "p/inner/b": ""},
			git:   []string{"init", "add -f p/tracked.txt", "init p/inner"},
			want:  "inner/a tracked.txt",
		},
		"FolderIsIgnored": {files: files{".gitignore": "p\n", "p/.gitignore": "b\n", "p/a": "", "p/b": ""}, git: []string{"init"}, want: "a"},
		"Credentials": {
			files: files{
				"p/.gitignore": "*.local.*\n",
				"p/main.k":     "import file\nschema A:\n    host: str\nf = lambda token { token + file.read(\"a.local.yaml\") + file.read(\"secrets.local.txt\") }\n",
				"p/a.local.k":  "token = \"hunter2\"\n", "p/b.local.k": "host = \"mine\"\n", "p/a.local.yaml": "db: {password: hunter2}", "p/secrets.local.txt": "hunter2",
			},
		},
		"Imports": {
			files: files{
				"p/.gitignore": "gen/\nvendored\n*.local.k\n*.json\n*.txt\n",
				"p/kcl.mod":    mod + "[dependencies]\nmy-dep = { path = \"vendored/dep\" }\n",
				"p/main.k":     "import file\nimport gen.a\nimport my_dep.api\nx = base + file.read(\"data.json\")\ny = {stringData.password = file.read(\"pw.txt\")}\n",
				"p/gen/a.k":    "import .b\n", "p/gen/b.k": "", "p/gen/unused.k": "", "p/data.json": "", "p/pw.txt": "",
				"p/used.local.k": "base = \"\"\n", "p/other.local.k": "password = \"\"\nx = 1\n",
				"p/vendored/dep/kcl.mod": "", "p/vendored/dep/api/a.k": "import meta\n", "p/vendored/dep/meta.k": "", "p/vendored/dep/notes": "",
			},
			want: "data.json gen/a.k gen/b.k used.local.k vendored/dep/api/a.k vendored/dep/kcl.mod vendored/dep/meta.k",
		},
	} {
		t.Run(name, func(t *testing.T) {
			fetchtest.Isolate(t)
			all := files{"p/kcl.mod": mod, "p/main.k": ""}
			maps.Copy(all, c.files)
			top, dest := folder(t, all), t.TempDir()
			for _, args := range c.git {
				check(t, exec.CommandContext(t.Context(), "git", append([]string{"-C", top}, strings.Fields(args)...)...).Run())
			}
			result, err := publish.Publish(t.Context(), filepath.Join(top, "p"), dest, publish.Options{})
			check(t, err)
			packed := unpack(t, result.Packages[0].Address)
			want := slices.Sorted(slices.Values(strings.Fields(c.want + " kcl.mod main.k")))
			if diff := cmp.Diff(want, slices.Sorted(maps.Keys(packed))); diff != "" || !strings.Contains(result.Warnings.Error(), "git ignores") {
				t.Errorf("with warnings %q (-want +got):\n%s", result.Warnings, diff)
			}
		})
	}
}

func TestIgnoredPklFiles(t *testing.T) {
	testenv.Program(t, "git")
	dep := folder(t, files{".gitignore": "gen\n", "own.pkl": "", "gen/a.pkl": "", "gen/b.pkl": ""})
	dir := folder(t, files{
		".gitignore": "gen\n*.txt\n", "gen/a.pkl": `amends ".../base/b.pkl"`, "gen/base/b.pkl": "", "gen/all/c.pkl": "", "gen/unused.pkl": "", "data.txt": "", "pw.txt": "",
		"main.pkl": "import \"gen/a.pkl\"\nimport* \"gen/all/*.pkl\"\nimport \"@dep/gen/a.pkl\"\nx = read(\"data.txt\")\npassword = read(\"pw.txt\").text\n",
	})
	dest := t.TempDir()
	_, err := publish.Publish(t.Context(), dir, dest, publish.Options{Name: "top", BaseURI: "package://example.org", Version: "1.0.0", Dependencies: map[string]string{"dep": dep}})
	check(t, err)
	for name, want := range map[string]string{"top": "data.txt gen/a.pkl gen/all/c.pkl gen/base/b.pkl main.pkl", "p": "gen/a.pkl own.pkl"} {
		archive, err := zip.OpenReader(filepath.Join(dest, name+"@1.0.0.zip"))
		check(t, err)
		var got []string
		for _, f := range archive.File {
			got = append(got, f.Name)
		}
		if check(t, archive.Close()); strings.Join(got, " ") != want {
			t.Errorf("%s has %q, want %s", name, got, want)
		}
	}
}
