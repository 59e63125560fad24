package links

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/objects"
)

// values returns the scalars at a path such as ports[].name.
func values(n *document.Node, path string) []*document.Node {
	found := []*document.Node{n}
	for step := range strings.SplitSeq(path, ".") {
		key, isList := strings.CutSuffix(step, "[]")
		var next []*document.Node
		for _, parent := range found {
			if isList {
				next = append(next, parent.Get(key).Items()...)
			} else {
				next = append(next, parent.Get(key))
			}
		}
		found = next
	}
	return slices.DeleteFunc(found, func(n *document.Node) bool { return n.Spelling() == "" })
}

// isSettled is false for no text, and for one that a later tool fills in or decrypts.
func isSettled(text string) bool { return text != "" && !strings.ContainsAny(text, "${[") }

// isName tells the name of a port from its number.
func isName(port *document.Node) bool {
	return isSettled(port.Text()) && strings.Trim(port.Text(), "0123456789") != ""
}

func labelsOf(n *document.Node) labels.Set {
	set := make(labels.Set, len(n.Fields()))
	for _, field := range n.Fields() {
		set[field.Key()] = field.Spelling()
	}
	return set
}

// setOf returns the place of each scalar, under its spelling.
func setOf(nodes []*document.Node) map[string]diag.Position {
	set := make(map[string]diag.Position, len(nodes))
	for _, n := range nodes {
		set[n.Spelling()] = n.Pos()
	}
	return set
}

func has(set map[string]diag.Position, name string) bool {
	_, ok := set[name]
	return ok
}

func (g gatherer) portsOf(containers ...*document.Node) map[string]diag.Position {
	var names []*document.Node
	for _, container := range containers {
		if names = append(names, values(container, "ports[].name")...); g.unchecked {
			names = append(names, values(container, "ports[].containerPort")...)
		}
	}
	return setOf(names)
}

func partsAt(sort diag.Code, nodes []*document.Node) (parts []part) {
	for _, n := range nodes {
		if isSettled(n.Spelling()) && n.Spelling() != "0" {
			parts = append(parts, part{placeOf(n), sort, n.Spelling()})
		}
	}
	return parts
}

// partsOf returns what an object offers. One that offers nothing is often there for a controller to fill.
func partsOf(id objects.ID, root *document.Node) (diag.Code, map[string]diag.Position) {
	sort, set := diag.MissingKey, map[string]diag.Position{}
	switch {
	case id.Group != "" || root.Get("type").Text() == "kubernetes.io/service-account-token":
	case id.Kind == "Service" && root.Get("spec", "type").Text() != "ExternalName":
		sort, set = diag.MissingPort, setOf(slices.Concat(values(root, "spec.ports[].name"), values(root, "spec.ports[].port")))
	case id.Kind == "ConfigMap" || id.Kind == "Secret":
		for _, n := range slices.Concat(root.Get("data").Fields(), root.Get("stringData").Fields(), root.Get("binaryData").Fields()) {
			set[n.Key()] = n.Pos()
		}
	}
	if len(set) == 0 {
		return "", nil
	}
	return sort, set
}

// letsRelabel reports whether an object is a Role that lets its holder change pods.
func letsRelabel(root *document.Node) bool {
	return root.Get("kind").Text() == "Role" && slices.ContainsFunc(root.Get("rules").Items(), func(rule *document.Node) bool {
		verbs := setOf(values(rule, "verbs[]"))
		return has(setOf(values(rule, "resources[]")), "pods") && (has(verbs, "patch") || has(verbs, "update") || has(verbs, "*"))
	})
}
