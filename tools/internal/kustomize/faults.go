package kustomize

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
)

// A fault is a failure at a field of a kustomization.
type fault struct {
	// pos is empty for the program's own kustomization, which has clues instead.
	pos   diag.Position
	clues []string
	field string
	cause error
}

func (f *fault) Unwrap() error { return f.cause }
func (f *fault) Error() string {
	return diag.Problem{Pos: f.pos, Field: f.field, Message: f.cause.Error()}.Error()
}

// Clues returns texts that the program may have at the place to change, the most telling first.
func Clues(err error) []string {
	if f := (*fault)(nil); errors.As(err, &f) {
		return f.clues
	}
	return nil
}

// blame places an error at a field, unless it has a place in a file already.
func (l *layer) blame(field string, err error, clues ...string) error {
	if inner := (*fault)(nil); errors.As(err, &inner) && inner.pos.Line > 0 {
		return err
	}
	if l.source == nil {
		return &fault{field: field, cause: err, clues: clues}
	}
	return &fault{field: field, cause: err, pos: l.source.Pos(field)}
}

// read fills a layer from its file. kustomize judges it, but seldom says where the mistake is.
func (l *layer) read(name string, data []byte) error {
	docs, problems := document.Read(name, data)
	if len(docs) > 0 {
		l.source = docs[0]
	}
	err := l.Unmarshal(data)
	if err == nil {
		err = l.CheckEmpty()
	} else if len(problems) == 0 && l.source != nil {
		problems = misfits(l.source.Root, reflect.TypeFor[types.Kustomization]())
	}
	switch {
	case err == nil:
		return nil
	case len(problems) > 0:
		first := problems.Sorted()[0]
		return &fault{pos: first.Pos, field: first.Field, cause: errors.New(first.Message)}
	}
	return fmt.Errorf("%s: %w", name, err)
}

// misfits lists the places where encoding/json would not decode a node into a type.
func misfits(n *document.Node, t reflect.Type) (problems diag.List) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	want, known := map[reflect.Kind]document.Type{
		reflect.Struct: document.Object, reflect.Map: document.Object, reflect.Slice: document.Array,
		reflect.String: document.String, reflect.Bool: document.Bool, reflect.Int64: document.Number,
	}[t.Kind()]
	if !known || n.Type() == document.Null {
		return nil
	}
	if n.Type() != want {
		problems.Addf(n.Pos(), n.Path(), "must be %s, not %s", want, n.Type())
		return problems
	}
	for _, child := range n.Children() {
		if t.Kind() != reflect.Struct {
			problems = append(problems, misfits(child, t.Elem())...)
			continue
		}
		names, fields := jsonFields(t)
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, child.Key()) }); i >= 0 {
			problems = append(problems, misfits(child, fields[i])...)
		} else if near := suggest.Nearest(child.Key(), names); near != "" {
			problems.Addf(child.Pos(), child.Path(), "unknown field; did you mean %q?", near)
		} else {
			problems.Addf(child.Pos(), child.Path(), "unknown field")
		}
	}
	return problems
}

func jsonFields(t reflect.Type) (names []string, fields []reflect.Type) {
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			names, fields = append(names, name), append(fields, f.Type)
		}
	}
	return names, fields
}

// blamePatch finds the patch that a build fails at, which kustomize does not name, by
// building again with fewer. Overlays go first, as their patches may rely on those of a base.
func (p *plan) blamePatch(ctx context.Context, err error, build func() error) error {
	for _, l := range p.order {
		all, path := l.Patches, filepath.Join(l.dir, l.file)
		written := p.files[path]
		needed := sort.Search(len(all), func(n int) bool {
			if l.Patches = all[:n]; ctx.Err() != nil || p.write(l) != nil {
				return true
			}
			again := build()
			return again != nil && again.Error() == err.Error()
		})
		if l.Patches, p.files[path] = all, written; needed == 0 {
			continue
		}
		patch, text := all[needed-1], err.Error()
		// kustomize puts a copy of the patch, or the way to the layer, before its reason.
		if strings.Contains(text, "unable to parse SM or JSON patch") {
			err = errors.New("it is neither a strategic merge patch nor a JSON patch")
			if _, problems := document.Read("", []byte(patch.Patch)); len(problems) > 0 {
				err = fmt.Errorf("line %d of the patch: %s", problems[0].Pos.Line, problems[0].Message)
			} else if strings.HasPrefix(patch.Patch, "[") && !json.Valid([]byte(patch.Patch)) {
				err = errors.New("a patch that begins with [ is read as JSON, so its keys and strings need double quotes")
			}
		} else if i := strings.LastIndex(text, "recursed accumulation of path '"); i >= 0 {
			_, reason, _ := strings.Cut(text[i:], "': ")
			err = errors.New(reason)
		}
		field := fmt.Sprintf("patches[%d]", needed-1)
		if patch.Path != "" {
			return l.blame(field, fmt.Errorf("%s: %w", patch.Path, err), strconv.Quote(patch.Path))
		}
		// A JSON pointer in the message tells the operation within the patch.
		clues := regexp.MustCompile(`\B/[^\s:]+`).FindAllString(text, 1)
		if whole := strings.TrimSpace(patch.Patch); !strings.Contains(whole, "\n") {
			clues = slices.Insert(clues, 0, whole)
		}
		return l.blame(field, err, clues...)
	}
	return err
}

// warnOfTargets reports kinds that look misspelt, since kustomize passes over a patch that selects nothing.
func (p *plan) warnOfTargets() {
	kinds := []string{"ConfigMap", "Secret"} // Generators make these.
	for _, doc := range p.documents {
		kinds = append(kinds, doc.Kind)
	}
	for _, l := range p.order {
		for i, patch := range l.Patches {
			// A kind may be a regular expression.
			if patch.Target == nil || patch.Target.Kind == "" || slices.Contains(kinds, patch.Target.Kind) || regexp.QuoteMeta(patch.Target.Kind) != patch.Target.Kind {
				continue
			}
			if near := suggest.Nearest(patch.Target.Kind, kinds); near != "" {
				err := fmt.Errorf("the build has no %s, so the patch does nothing; did you mean %q?", patch.Target.Kind, near)
				p.opts.Warn(l.blame(fmt.Sprintf("patches[%d].target.kind", i), err).Error())
			}
		}
	}
}
