package project_test

import (
	"os"
	"testing"

	"github.com/weft/weft/tools/internal/render/project"
)

func TestMistakesHaveLines(t *testing.T) {
	const head = "version: 1\nlanguage: kcl\n"
	for name, tc := range map[string]struct{ config, lock, want string }{
		"NoObject":      {config: "[]", want: "weft.yaml: must hold one object, which begins with version: 1"},
		"NoVersion":     {config: "language: kcl", want: "weft.yaml:1:1: version: must be 1"},
		"TextVersion":   {config: "language: kcl\nversion: one", want: "weft.yaml:2:1: version: must be 1"},
		"Newer":         {config: "version: 2\nnovel: true", want: "weft.yaml:1:1: version: this file needs a newer Weft; this one reads version 1"},
		"NoLanguage":    {config: "version: 1\nk8s: 1.34", want: "weft.yaml:1:1: language: is required: kcl or pkl"},
		"EntryLanguage": {config: head + "schemas:\n- {name: a, sources: [a], language: go}", want: `weft.yaml:4:27: schemas[0].language: must be kcl or pkl, not "go"`},
		"NoSources":     {config: head + "schemas:\n- name: a", want: "weft.yaml:4:3: schemas[0].sources: is required"},
		"EmptySources":  {config: head + "schemas:\n- name: a\n  sources: []", want: "weft.yaml:4:3: schemas[0].sources: must list at least one source, and not -"},
		"Stdin":         {config: head + "schemas:\n- {name: a, sources: ['-']}", want: "weft.yaml:4:3: schemas[0].sources: must list at least one source, and not -"},
		"BadName":       {config: head + "charts:\n- {name: 1a, repository: r}", want: "weft.yaml:4:4: charts[0].name: must be a letter followed by letters, digits, - and _"},
		"NoRepository":  {config: head + "charts:\n- name: a", want: "weft.yaml:4:3: charts[0].repository: is required"},
		"NullEntry":     {config: head + "charts:\n- null", want: "weft.yaml:4:3: charts[0]: must be an object, not null"},
		"NoList":        {config: head + "charts: {}", want: "weft.yaml:3:1: charts: must be a list, not an object"},
		"Overlap": {
			config: head + "charts:\n- {name: a, repository: r}\n- {name: A, repository: r}",
			want:   "weft.yaml:5:3: charts[1]: its folder vendored/helm/A overlaps vendored/helm/a, of line 4",
		},
		"LockedOutside": {config: head, lock: "version: 1\npackages:\n  /a: {}", want: "weft.lock:3:3: packages./a: must be a folder inside the project"},
		"LockedNull":    {config: head, lock: "version: 1\npackages:\n  a:", want: "weft.lock:3:3: packages.a: must be an object, not null"},
		"PinIsNoText":   {config: head, lock: "version: 1\nremotes:\n  a: []", want: "weft.lock:3:3: remotes.a: must be a string, not a list"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for file, text := range map[string]string{project.ConfigName: tc.config, project.LockName: tc.lock} {
				if text == "" {
					continue
				}
				if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if _, err := project.Find("."); err == nil || err.Error() != tc.want {
				t.Errorf("got %v, want %s", err, tc.want)
			}
		})
	}
}
