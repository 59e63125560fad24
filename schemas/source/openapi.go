package source

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/schemas/internal/openapi"
)

// A plain document is an OpenAPI document or a JSON Schema that describes no kind.
type plain struct {
	// load is put off, as a folder may hold such a file for another purpose.
	load func() (*openapi.Result, error)
	// named is set if the user gave the file itself.
	named bool
}

func (o *outcome) loadOpenAPI(doc *document.Document, l loading) {
	opts := openapi.Options{Read: l.sibling, Want: func(group, kind string) bool {
		wanted := o.wants(l.include, group, kind)
		if !wanted {
			o.excluded++
		}
		return wanted
	}}
	if !openapi.HasKinds(doc) {
		o.plain = append(o.plain, plain{named: l.input.named, load: func() (*openapi.Result, error) { return openapi.Load(doc, opts) }})
		return
	}
	o.problems = append(o.problems, doc.Duplicates...)
	o.addOpenAPI(openapi.Load(doc, opts))
}

func (o *outcome) addOpenAPI(result *openapi.Result, err error) {
	if err != nil {
		o.fail(diag.Position{}, err)
		return
	}
	o.addVersions(result.Kinds)
	o.shared = append(o.shared, result.Definitions...)
	o.warnings, o.limits = append(o.warnings, result.Warnings...), append(o.limits, result.Limits...)
}

// sibling reads the document that a reference in the file from names. Only a
// local file can name a local file.
func (l loading) sibling(from, name string) (*document.Node, error) {
	target, err := url.Parse(name)
	if err != nil {
		return nil, errors.New("it is not a valid URL")
	}
	var data []byte
	switch base, _ := url.Parse(from); {
	case target.IsAbs() || base != nil && (base.Scheme == "https" || base.Scheme == "http") && !l.input.regular:
		if !target.IsAbs() {
			target = base.ResolveReference(target)
		}
		name = fetch.Redact(target.String())
		if err = (fetch.Client{}).Admit(target, base); err == nil {
			data, err = fetch.Get(l.ctx, target.String(), fetch.Options{MaxBytes: document.MaxBytes})
		}
	case l.input.sibling != nil:
		name, data, err = l.input.sibling(from, target.Path)
	default:
		err = errors.New("a reference to another file needs a source that is a file, a folder or a URL")
	}
	if err != nil {
		return nil, err
	}
	docs, problems := document.Read(name, data)
	if len(docs) != 1 && len(problems) == 0 {
		problems.Addf(diag.Position{File: name}, "", "must hold one document, not %d", len(docs))
	}
	if err := problems.Err(); err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return docs[0].Root, nil
}

func localSibling(from, path string) (string, []byte, error) {
	name := disk.Under(filepath.Dir(from), path)
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return "", nil, errors.New("it is not a file")
	}
	data, err := document.ReadFile(name)
	if err != nil {
		return "", nil, unreadable(name, err)
	}
	return name, data, nil
}
