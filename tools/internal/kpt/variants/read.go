package variants

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/expr"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/yamllayout"
)

// A File holds objects. Its name serves messages and relative paths.
type File struct {
	Name string
	Data []byte
}

// An Input is the sets and variants, and the objects that stand in for a cluster.
type Input struct {
	sets     []*set
	variants []*Variant
	objects  []*object
	named    map[string][]*object
}

type object struct {
	place
	apiVersion, kind string
	meta             metadata
	node             *yaml.RNode
}

// in reports whether a namespace sees the object. One without any is seen by all.
func (o *object) in(namespace string) bool {
	return o.meta.Namespace == "" || o.meta.Namespace == namespace || namespace == "" && o.meta.Namespace == "default"
}

func (in *Input) find(apiVersion, kind, namespace, name string) *object {
	var found *object
	for _, o := range in.named[name] {
		if o.apiVersion == apiVersion && o.kind == kind && o.in(namespace) && (found == nil || o.meta.Namespace != "") {
			found = o
		}
	}
	return found
}

func (in *Input) repository(namespace, name string) *object {
	return in.find(group+"/v1alpha1", "Repository", namespace, name)
}

// Read parses and checks the files. Their problems come as one diag.List.
func Read(files []File) (*Input, error) {
	in, r := &Input{named: map[string][]*object{}}, &reader{}
	for _, r.file = range files {
		// This enforces the limits, also on aliases, and places syntax errors.
		if _, problems := document.Read(r.file.Name, r.file.Data); len(problems) > 0 {
			r.problems = append(r.problems, problems...)
			continue
		}
		text := document.Normalize(r.file.Data)
		var docs []*yaml.Node
		for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
			var doc yaml.Node
			if err := decoder.Decode(&doc); err != nil {
				if !errors.Is(err, io.EOF) {
					r.problems.Addf(diag.Position{File: r.file.Name}, "", "%v", err)
				}
				break
			}
			docs = append(docs, doc.Content[0])
		}
		yamllayout.Spell(string(text), docs...)
		for _, doc := range docs {
			r.object(in, doc)
		}
	}
	if len(r.problems) == 0 && len(in.sets)+len(in.variants) == 0 {
		return nil, fmt.Errorf("the files hold no PackageVariantSet or PackageVariant of %s", group)
	}
	return in, r.problems.Err()
}

type reader struct {
	file     File
	problems diag.List
}

func (r *reader) at(n *yaml.Node, field string) place {
	return place{diag.Position{File: r.file.Name, Line: n.Line, Column: n.Column}, field}
}

func (r *reader) refuse(wrong bool, at place, format string, args ...any) bool {
	if wrong {
		r.problems.Addf(at.pos, at.field, format, args...)
	}
	return wrong
}

func (r *reader) object(in *Input, n *yaml.Node) {
	node, at := yaml.NewRNode(n), r.at(n, "")
	if n.ShortTag() == yaml.NodeTagNull || r.refuse(n.Kind != yaml.MappingNode, at, "must be an object") {
		return
	}
	if err := node.DeAnchor(); r.refuse(err != nil, at, "%v", err) {
		return
	}
	if items := child(n, "items"); items != nil && strings.HasSuffix(node.GetKind(), "List") {
		for _, item := range items.Content {
			r.object(in, item)
		}
		return
	}
	o := &object{place: at, apiVersion: node.GetApiVersion(), kind: node.GetKind(), node: node}
	for name, into := range map[string]any{"name": &o.meta.Name, "namespace": &o.meta.Namespace, "labels": &o.meta.Labels, "annotations": &o.meta.Annotations} {
		r.decode(child(n, "metadata", name), reflect.ValueOf(into).Elem(), "metadata."+name)
	}
	r.checkMetadata(child(n, "metadata"))
	if r.refuse(o.apiVersion == "" || o.kind == "" || o.meta.Name == "", at, "an object needs apiVersion, kind and metadata.name") {
		return
	}
	if other := in.find(o.apiVersion, o.kind, o.meta.Namespace, o.meta.Name); other != nil {
		r.refuse(other.meta.Namespace == o.meta.Namespace, at, "%s %s is also at %s", o.kind, o.meta.Name, other.pos)
	}
	in.objects, in.named[o.meta.Name] = append(in.objects, o), append(in.named[o.meta.Name], o)
	switch before := len(r.problems); {
	case o.apiVersion == group+"/v1alpha2" && o.kind == "PackageVariantSet":
		s := &set{place: at, meta: o.meta}
		if r.decode(child(n, "spec"), reflect.ValueOf(s).Elem(), "spec"); len(r.problems) == before {
			r.checkSet(s)
		}
		in.sets = append(in.sets, s)
	case o.apiVersion == group+"/v1alpha1" && o.kind == "PackageVariant":
		v := &Variant{APIVersion: o.apiVersion, Kind: o.kind, Metadata: o.meta, from: at}
		if r.decode(child(n, "spec"), reflect.ValueOf(&v.Spec).Elem(), "spec"); len(r.problems) == before {
			r.checkVariant(v)
		}
		in.variants = append(in.variants, v)
	case o.kind == "PackageVariant" || o.kind == "PackageVariantSet":
		r.refuse(true, at, "a PackageVariantSet is of %[1]s/v1alpha2, and a PackageVariant of %[1]s/v1alpha1", group)
	case strings.HasPrefix(o.apiVersion, group+"/"):
		near := suggest.Nearest(o.kind, []string{"PackageVariant", "PackageVariantSet"})
		r.refuse(near != "", at, "unknown kind %q; did you mean %q?", o.kind, near)
	}
}

// checkMetadata refuses a slip in the name of a field that decides what is selected. Other fields may be anything.
func (r *reader) checkMetadata(n *yaml.Node) {
	if n == nil || n.Kind != yaml.MappingNode {
		return
	}
	for pair := range slices.Chunk(n.Content, 2) {
		name := pair[0].Value
		near := suggest.Nearest(name, []string{"namespace", "labels", "annotations"})
		r.refuse(near != "" && near != name, r.at(pair[0], "metadata"), "unknown field %q; did you mean %q?", name, near)
	}
}

// decode fills v. Unlike the YAML library, it gives each problem its column and field.
func (r *reader) decode(n *yaml.Node, v reflect.Value, field string) {
	if n == nil {
		return
	}
	at := r.at(n, field)
	if l, ok := reflect.TypeAssert[interface{ locate(place) }](v.Addr()); ok {
		l.locate(at)
	}
	if n.ShortTag() == yaml.NodeTagNull {
		return
	}
	is := func(kind yaml.Kind, what string) bool { return !r.refuse(n.Kind != kind, at, "must be %s", what) }
	e, isExpression := reflect.TypeAssert[*expression](v.Addr())
	switch kind := v.Kind(); {
	case isExpression && is(yaml.ScalarNode, "a string"):
		e.source = expr.FromNode(r.file.Name, r.file.Data, n, field)
	case isExpression:
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		r.decode(n, v.Elem(), field)
	case kind == reflect.String && is(yaml.ScalarNode, "a string"):
		v.SetString(n.Value)
	case kind == reflect.Slice && is(yaml.SequenceNode, "a list"):
		v.Set(reflect.MakeSlice(v.Type(), len(n.Content), len(n.Content)))
		for i, element := range n.Content {
			field := fmt.Sprintf("%s[%d]", field, i)
			r.refuse(element.ShortTag() == yaml.NodeTagNull, r.at(element, field), "must not be empty")
			r.decode(element, v.Index(i), field)
		}
	case kind == reflect.Map && is(yaml.MappingNode, "an object"):
		texts := map[string]string{}
		for pair := range slices.Chunk(n.Content, 2) {
			var value string
			r.decode(pair[1], reflect.ValueOf(&value).Elem(), field+"."+pair[0].Value)
			texts[pair[0].Value] = value
		}
		v.Set(reflect.ValueOf(texts))
	case kind == reflect.Struct && is(yaml.MappingNode, "an object"):
		r.decodeFields(n, v, field)
	}
}

func (r *reader) decodeFields(n *yaml.Node, v reflect.Value, field string) {
	known := map[string][]int{}
	for _, f := range reflect.VisibleFields(v.Type()) {
		if name, _, _ := strings.Cut(f.Tag.Get("yaml"), ","); name != "" && name != "-" {
			known[name] = f.Index
		}
	}
	for pair := range slices.Chunk(n.Content, 2) {
		name := pair[0].Value
		if index, ok := known[name]; ok {
			r.decode(pair[1], v.FieldByIndex(index), field+"."+name)
			continue
		}
		names := slices.Sorted(maps.Keys(known))
		hint := "known are: " + strings.Join(names, ", ")
		if near := suggest.Nearest(name, names); near != "" {
			hint = fmt.Sprintf("did you mean %q?", near)
		}
		r.refuse(true, r.at(pair[0], field), "unknown field %q; %s", name, hint)
	}
}
