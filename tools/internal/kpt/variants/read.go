package variants

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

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
	diag.Object
	meta metadata
	node *yaml.Node
	// repository is the spec of a Repository, and spec that as it is written.
	repository repositorySpec
	spec       *document.Node
}

// in reports whether a namespace sees the object. One without any is seen by all.
func (o *object) in(namespace string) bool {
	return o.Namespace == "" || o.Namespace == namespace || namespace == "" && o.Namespace == "default"
}

func (in *Input) find(apiVersion, kind, namespace, name string) *object {
	var found *object
	for _, o := range in.named[name] {
		if o.APIVersion == apiVersion && o.Kind == kind && o.in(namespace) && (found == nil || o.Namespace != "") {
			found = o
		}
	}
	return found
}

func (in *Input) repository(namespace, name string) *object {
	return in.find(group+"/v1alpha1", "Repository", namespace, name)
}

func (in *Input) repositories() (names []string) {
	for _, o := range in.objects {
		if o.APIVersion == group+"/v1alpha1" && o.Kind == "Repository" {
			names = append(names, o.Name)
		}
	}
	return names
}

// Read parses and checks the files. Their problems come as one diag.List.
func Read(files []File) (*Input, error) {
	in, r := &Input{named: map[string][]*object{}}, &reader{}
	for _, r.file = range files {
		// This enforces the limits, and places syntax errors.
		_, problems := document.Read(r.file.Name, r.file.Data)
		if len(problems) == 0 {
			problems = diag.Of(r.documents(in)).Map(func(d *diag.Diagnostic) { d.Pos.File = r.file.Name })
		}
		r.problems = append(r.problems, problems...)
	}
	if len(r.problems) == 0 && len(in.sets)+len(in.variants) == 0 {
		return nil, fmt.Errorf("the files hold no PackageVariantSet or PackageVariant of %s", group)
	}
	return in, r.problems.Err()
}

type reader struct {
	file File
	// root is the object that is being read.
	root     *yaml.Node
	problems diag.List
}

// documents keeps the nodes of each object, as an injector copies them with their comments.
func (r *reader) documents(in *Input) error {
	text := string(document.Normalize(r.file.Data))
	var docs []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		docs = append(docs, doc.Content[0])
	}
	yamllayout.Spell(text, docs...)
	aliases := document.NewExpander(r.file.Name, len(text))
	for _, doc := range docs {
		yamllayout.Walk(doc, func(n *yaml.Node) {
			if n.Kind == yaml.AliasNode { // An expression is placed where its text is.
				n.Line, n.Column = n.Alias.Line, n.Alias.Column
			}
		})
		if err := aliases.Expand(doc); err != nil {
			return err
		}
		r.object(in, doc)
	}
	return nil
}

func (r *reader) refuse(wrong bool, at place, format string, args ...any) bool {
	if wrong {
		r.problems.Addf(at.pos, at.field, format, args...)
	}
	return wrong
}

func (r *reader) object(in *Input, n *yaml.Node) {
	named := yamllayout.Named(n)
	if items := yamllayout.Get(n, "items"); items != nil && strings.HasSuffix(named.Kind, "List") {
		for _, item := range items.Content {
			r.object(in, item)
		}
		return
	}
	value := yamllayout.Written(r.file.Name, n)
	at := placeOf(value)
	if value.Type() == document.Null || r.refuse(value.Type() != document.Object, at, "must be an object") {
		return
	}
	o := &object{place: at, Object: named, node: n}
	// Metadata may hold anything, but not a slip in the name of a field that decides what is selected.
	r.root, r.problems = n, append(r.problems, document.Decode(value.Get("metadata"), &o.meta, document.AnyScalar).Filter(func(d diag.Diagnostic) bool {
		return d.Code != diag.UnknownField || d.Fix.New != "" && d.Fix.New != "name"
	})...)
	if r.refuse(o.APIVersion == "" || o.Kind == "" || o.Name == "", at, "an object needs apiVersion, kind and metadata.name") {
		return
	}
	if other := in.find(o.APIVersion, o.Kind, o.Namespace, o.Name); other != nil {
		if r.refuse(other.Namespace == o.Namespace, at, "%s is also at %s", named, other.pos) {
			return
		}
	}
	in.objects, in.named[o.Name] = append(in.objects, o), append(in.named[o.Name], o)
	switch spec := value.Get("spec"); {
	case o.APIVersion == group+"/v1alpha2" && o.Kind == "PackageVariantSet":
		s := &set{meta: o.meta}
		if in.sets = append(in.sets, s); r.fits(spec, document.Decode(spec, s, document.AnyScalar)) {
			r.checkSet(s, placeOf(cmp.Or(spec, value)))
		}
	case o.APIVersion == group+"/v1alpha1" && o.Kind == "PackageVariant":
		v := &Variant{APIVersion: o.APIVersion, Kind: o.Kind, Metadata: o.meta, from: at}
		if in.variants = append(in.variants, v); r.fits(spec, document.Decode(spec, &v.Spec, document.AnyScalar)) {
			r.checkVariant(v)
		}
	case o.APIVersion == group+"/v1alpha1" && o.Kind == "Repository":
		// Porch's has more fields, so only a slip in one of these is refused.
		o.spec, r.problems = spec, append(r.problems, document.Decode(spec, &o.repository, document.AnyScalar).Filter(func(d diag.Diagnostic) bool {
			return d.Code != diag.UnknownField || d.Fix.New != ""
		})...)
	case o.Kind == "PackageVariant" || o.Kind == "PackageVariantSet":
		r.refuse(true, at, "a PackageVariantSet is of %[1]s/v1alpha2, and a PackageVariant of %[1]s/v1alpha1", group)
	case strings.HasPrefix(o.APIVersion, group+"/"):
		near := suggest.Nearest(o.Kind, []string{"PackageVariant", "PackageVariantSet"})
		r.refuse(near != "", place{pos: value.Get("kind").Pos()}, "unknown kind %q; did you mean %q?", o.Kind, near)
	}
}

// fits notes the problems of decoding a spec, and the null items of its lists. It reports whether there are none.
func (r *reader) fits(spec *document.Node, problems diag.List) bool {
	spec.Any(func(n *document.Node) bool {
		if n != spec && n.Type() == document.Null && n.Parent().Type() == document.Array {
			problems = append(problems, n.Problem(diag.Required, "must not be empty"))
		}
		return false
	})
	r.problems = append(r.problems, problems...)
	return len(problems) == 0
}
