package manual

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/testenv"
)

func TestMain(m *testing.M) { weft.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type page struct {
	path   string
	source []byte
	root   ast.Node
}

func readPage(path string) page {
	source := must(os.ReadFile(path))
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	return page{path, source, markdown.Parser().Parse(text.NewReader(source))}
}

// pages returns the project's own Markdown, by its path from the top of the checkout.
func pages(t *testing.T) map[string]page {
	t.Helper()
	root := testenv.Root(t)
	all := map[string]page{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" || entry.Name() == "testdata" || entry.Name() == "node_modules" || name == "dist":
			if entry.IsDir() {
				return fs.SkipDir
			}
		case strings.HasSuffix(name, ".md"):
			all[name] = readPage(filepath.Join(root, name))
		}
		return nil
	})
	if err != nil || len(all) == 0 {
		t.Fatalf("no pages in %s: %v", root, err)
	}
	return all
}

func nodes[T ast.Node](p page) []T {
	var found []T
	_ = ast.Walk(p.root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if node, ok := n.(T); ok && entering {
			found = append(found, node)
		}
		return ast.WalkContinue, nil
	})
	return found
}
