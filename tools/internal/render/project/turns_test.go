package project_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/tools/internal/render/project"
)

func TestEditDuringPlanIsKept(t *testing.T) {
	for _, name := range []string{project.ConfigName, project.LockName} {
		t.Run(name, func(t *testing.T) {
			dir := declare(t, "")
			p, err := project.Find(dir)
			if err != nil {
				t.Fatal(err)
			}
			plan, err := p.Plan(t.Context(), project.Options{})
			if err != nil {
				t.Fatal(err)
			}
			const edited = "version: 1 # edited\n"
			if err := os.WriteFile(filepath.Join(dir, name), []byte(edited), 0o600); err != nil {
				t.Fatal(err)
			}
			if changed, err := plan.Apply(t.Context()); changed > 0 || err == nil || !strings.Contains(err.Error(), name+" changed while") {
				t.Errorf("changed %d files: %v", changed, err)
			}
			if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != edited {
				t.Errorf("the file holds %q", got)
			}
		})
	}
}
