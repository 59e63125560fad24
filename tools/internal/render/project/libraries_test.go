package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
)

func TestLibraries(t *testing.T) {
	const (
		kcl       = "-- weft.yaml --\nversion: 1\nlanguage: kcl\nk8sTypes: false\n"
		pkl       = "-- weft.yaml --\nversion: 1\nlanguage: pkl\nk8sTypes: false\n-- main.pkl --\nimport \"@krm/krm.pkl\"\n"
		amends    = "amends \"pkl:Project\"\n"
		entry     = `["krm"] = import("vendored/krm/PklProject")`
		importing = "-- main.k --\nimport krm\n"
	)
	for name, c := range map[string]struct {
		files string
		// copy is the folder of the one library, if any. Manifest is then at its package's root.
		copy, manifest, warning string
	}{
		"KCL":          {files: kcl + importing + "-- kcl.mod --\n[package]\n", copy: "vendored/krm", manifest: "[package]\n\n[dependencies]\nkrm = { path = \"vendored/krm\" }\n"},
		"Nested":       {files: kcl + "-- step/kcl.mod --\n[dependencies]\n-- step/a/b.k --\nimport krm\n", copy: "step/vendored/krm", manifest: "[dependencies]\nkrm = { path = \"vendored/krm\" }\n"},
		"OwnKCL":       {files: kcl + importing + "-- kcl.mod --\n[dependencies]\nkrm = \"1.0.0\"\n"},
		"Indirect":     {files: kcl + importing + "-- kcl.mod.lock --\n[dependencies]\n  [dependencies.krm]\n"},
		"OwnFolder":    {files: kcl + importing + "-- krm/a.k --\n"},
		"OwnCopy":      {files: kcl + importing + "-- vendored/krm/a.k --\n"},
		"OtherProject": {files: kcl + "-- other/weft.yaml --\n-- other/main.k --\nimport krm\n"},
		"Comment":      {files: kcl + "-- main.k --\n# import krm\n"},
		"Pkl":          {files: pkl, copy: "vendored/krm", manifest: amends + "\ndependencies {\n  " + entry + "\n}\n"},
		"CRLF": {
			files: pkl + "-- PklProject --\namends \"pkl:Project\"\r\ndependencies { // [\"krm\"] }\r\n}\r\n", copy: "vendored/krm",
			manifest: "amends \"pkl:Project\"\r\ndependencies { // [\"krm\"] }\r\n  " + entry + "\r\n}\r\n",
		},
		"OneLine": {
			files: pkl + "-- PklProject --\n" + amends + "package { name = \"krm\" }\ndependencies = new { [\"a\"] { uri = \"}\" } }\n", copy: "vendored/krm",
			manifest: amends + "package { name = \"krm\" }\ndependencies = new { [\"a\"] { uri = \"}\" }\n  " + entry + "\n}\n",
		},
		"OwnPkl":    {files: pkl + "-- PklProject --\n" + amends + "dependencies { [\"krm\"] { uri = \"package://example.org/krm@1.0.0\" } }\n"},
		"Inherited": {files: pkl + "-- PklProject --\namends \"base.pkl\"\n-- base.pkl --\n" + amends + "dependencies { [\"krm\"] = import(\"a/PklProject\") }\n"},
		"Computed":  {files: pkl + "-- PklProject --\n" + amends + "dependencies = import(\"all.pkl\").all\n", warning: "its dependencies is computed"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			files, _ := txtar.FS(txtar.Parse([]byte(c.files)))
			if err := os.CopyFS(dir, files); err != nil {
				t.Fatal(err)
			}
			var plan *Plan
			for round := range 2 {
				p, err := Find(dir)
				if err == nil {
					plan, err = p.Plan(t.Context(), Options{})
				}
				if err != nil {
					t.Fatal(err)
				}
				if changed, err := plan.Apply(t.Context()); err != nil || round == 1 && changed+len(p.Stale()) > 0 {
					t.Fatalf("round %d changed %d files: %v %v", round, changed, err, p.Stale())
				}
			}
			var copies []string
			for folder := range plan.lock.Packages {
				copies = append(copies, folder)
			}
			if got := plan.Warnings.Error(); strings.Join(copies, " ") != c.copy || (got == "") != (c.warning == "") || !strings.Contains(got, c.warning) {
				t.Errorf("got %q and the warning %q", copies, got)
			}
			if c.copy != "" {
				got := regularFile(filepath.Join(dir, c.copy, "../..", plan.project.Config.Language.Manifest))
				if diff := cmp.Diff(c.manifest, string(got)); diff != "" {
					t.Error(diff)
				}
			}
		})
	}
}
