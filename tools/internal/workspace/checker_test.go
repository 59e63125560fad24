package workspace

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

func TestASoundCRDIsJudgedOnce(t *testing.T) {
	var judged []string
	s := soundCRDs{judge: func(_ context.Context, doc *document.Document, _ map[string]any) (found diag.List) {
		if judged = append(judged, doc.Kind); doc.Kind == "bad" {
			found.Addf(doc.Root.Pos(), "", "no")
		}
		return found
	}}
	docs, _ := document.Read("f", []byte("kind: a\n---\nkind: bad\n---\n{kind: a}\n---\nkind: b\n---\nkind: bad"))
	var found diag.List
	for _, doc := range docs {
		found = append(found, s.check(t.Context(), doc, nil)...)
	}
	_ = s.check(t.Context(), docs[0], map[string]any{})
	if diff := cmp.Diff([]string{"a", "bad", "b", "bad", "a"}, judged) + cmp.Diff("f:3:1: no\nf:9:1: no", found.Error()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
