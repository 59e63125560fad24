package manual

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"

	"github.com/weft/weft/internal/testenv"
)

func (p page) hasHeading(id string) bool {
	return slices.ContainsFunc(nodes[*ast.Heading](p), func(h *ast.Heading) bool {
		value, _ := h.AttributeString("id")
		return string(value.([]byte)) == id
	})
}

func TestLinksLeadSomewhere(t *testing.T) {
	all, linked := pages(t), map[string]bool{}
	for name, p := range all {
		for _, link := range nodes[*ast.Link](p) {
			address := must(url.Parse(string(link.Destination)))
			if address.IsAbs() {
				continue
			}
			target := name
			if address.Path != "" {
				target = path.Join(path.Dir(name), address.Path)
				linked[target] = true
			}
			if _, err := os.Stat(filepath.Join(testenv.Root(t), target)); err != nil {
				t.Errorf("%s: %s leads to no file", name, address)
			} else if to, ok := all[target]; ok && address.Fragment != "" && !to.hasHeading(address.Fragment) {
				t.Errorf("%s: %s leads to no heading", name, address)
			}
		}
	}
	for name := range all {
		if strings.HasPrefix(name, "docs/") && !linked[name] {
			t.Errorf("nothing links to %s", name)
		}
	}
}
