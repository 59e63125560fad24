package openapi

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
)

// kindExtension binds a definition or an operation to kinds.
const kindExtension = "x-kubernetes-group-version-kind"

// A servedKind is a kind, and where its schema is written.
type servedKind struct {
	schemas.Kind
	node *document.Node
}

type kindName struct{ group, version, kind string }

// findKinds returns the kinds of a document, without their schemas. Lists and
// the API's own messages, such as DeleteOptions, are not among them.
func findKinds(root *document.Node) []servedKind {
	routes := readRoutes(root.Get("paths"))
	var found []servedKind
	for _, n := range append([]*document.Node{root}, namedSchemas(root)...) {
		if strings.HasPrefix(n.Key(), "io.k8s.apimachinery.") {
			continue
		}
		for _, name := range kindsOf(n) {
			r, isRouted := routes[name]
			if !isRouted && strings.HasSuffix(name.kind, "List") && n.Get("properties").Get("items") != nil {
				continue
			}
			found = append(found, servedKind{node: n, Kind: schemas.Kind{
				Pos: n.Pos(), Group: name.group, Version: name.version, Name: name.kind,
				Plural: r.plural, Namespaced: r.namespaced || !isRouted, StatusSubresource: r.status,
			}})
		}
	}
	return found
}

// kindsOf reads the extension, or else an apiVersion and a kind that are fixed.
func kindsOf(n *document.Node) []kindName {
	if names := boundKinds(n); len(names) > 0 {
		return names
	}
	var names []kindName
	for _, apiVersion := range fixedValues(n.Get("properties").Get("apiVersion")) {
		group, version, hasGroup := strings.Cut(apiVersion, "/")
		if kinds := fixedValues(n.Get("properties").Get("kind")); hasGroup && len(kinds) == 1 && n.Get("properties").Get("name") == nil {
			names = append(names, kindName{group, version, kinds[0]})
		}
	}
	return names
}

func boundKinds(n *document.Node) []kindName {
	bound := n.Get(kindExtension)
	entries := []*document.Node{bound}
	if bound.Type() == document.Array {
		entries = bound.Children()
	}
	var names []kindName
	for _, entry := range entries {
		name := kindName{entry.Get("group").Text(), entry.Get("version").Text(), entry.Get("kind").Text()}
		if name.version != "" && name.kind != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func fixedValues(property *document.Node) []string {
	var values []string
	for _, n := range append([]*document.Node{property.Get("const")}, property.Get("enum").Children()...) {
		if n.Text() != "" {
			values = append(values, n.Text())
		}
	}
	return values
}

// A route is what the paths of a document say of a kind.
type route struct {
	plural             string
	namespaced, status bool
}

func readRoutes(paths *document.Node) map[kindName]route {
	routes := map[kindName]route{}
	for _, path := range paths.Children() {
		for _, operation := range path.Children() {
			for _, name := range boundKinds(operation) {
				r := routes[name]
				r.namespaced = r.namespaced || strings.Contains(path.Key(), "/namespaces/{namespace}/")
				r.status = r.status || strings.HasSuffix(path.Key(), "/{name}/status")
				if collection := strings.TrimSuffix(path.Key(), "/{name}"); !strings.Contains(collection, "{name}") {
					r.plural = collection[strings.LastIndexByte(collection, '/')+1:]
				}
				routes[name] = r
			}
		}
	}
	return routes
}

// kind returns the finished kind. Only a built-in one keeps its reference: any
// other takes the form that a CRD gives it, which leaves metadata to the server.
func (s servedKind) kind() *schemas.Kind {
	if s.IsBuiltin() {
		return &s.Kind
	}
	root := *s.Schema.Resolved()
	root.Type, root.Properties = schemas.Object, slices.Clone(root.Properties)
	root.Required = slices.DeleteFunc(slices.Clone(root.Required), func(name string) bool { return name == "metadata" })
	for i, p := range root.Properties {
		if p.Name == "metadata" {
			root.Properties[i].Schema = &schemas.Schema{Pos: p.Schema.Pos, Type: schemas.Object}
		}
	}
	s.Schema = &root
	return &s.Kind
}
