package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/tools/internal/cli"
)

func TestReferenceIsCurrent(t *testing.T) {
	got, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "reference", "commands.md"))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(reference(cli.NewCommand()), strings.ReplaceAll(string(got), "\r\n", "\n")); diff != "" {
		t.Errorf("the reference is stale: run `go generate ./tools/...` (-want +got):\n%s", diff)
	}
}
