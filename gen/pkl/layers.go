package pkl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/internal/emit"
	"github.com/weft/weft/gen/internal/program"
	"github.com/weft/weft/internal/document"
)

// mappings are the objects of a kustomization that are no classes.
var mappings = strings.Fields("commonLabels commonAnnotations labels annotations pairs openapi")

// layers prints each kustomization, and the items that they give. Resources are the variables of those.
func (w *printer) layers(taken emit.Names, library string, layers []gen.Layer, resources []string) {
	var names, overlays, choices []string
	for _, l := range layers {
		name := taken.Claim(camelCase(program.LayerWords(l)), keywords)
		settings := taken.Claim(name+"Kustomization", keywords)
		w.WriteByte('\n')
		w.member(0, w.setting("local "+settings+" = new "+library+".Kustomization", l.Kustomization))
		var parts []doc
		for _, part := range program.PartNames(l, resources, names) {
			parts = append(parts, text(part))
		}
		w.WriteByte('\n')
		w.line(0, assignment(text("local "+name), call(library+".base", text(settings), call("List", parts...))))
		if names = append(names, name); l.IsOverlay {
			overlays, choices = append(overlays, name), append(choices, "["+quote(l.Name)+"] = "+name)
		}
	}
	if len(overlays) == 0 {
		return
	} else if len(overlays) > 1 {
		overlays[0] = taken.Claim("chosen", keywords)
		all := taken.Claim("overlays", keywords)
		fmt.Fprintf(w, "\nlocal %s = new Mapping {\n  %s\n}\n", all, strings.Join(choices, "\n  "))
		fmt.Fprintf(w, "\nlocal %s =\n  %s.getOrNull(read?(\"prop:%s\"))\n    ?? throw(\"give -D %[3]s=NAME, with one of \\(%[2]s.keys.join(\", \"))\")\n",
			overlays[0], all, gen.OverlayArgument)
	}
	fmt.Fprintf(w, "\nitems = %s.build(%[2]s[\"kustomization\"], %[2]s[\"resources\"])\n", library, overlays[0])
}

// setting returns a member that amends the default of a kustomization's field.
func (w *printer) setting(head string, n *document.Node) member {
	m := member{head: head, comments: w.comments[n]}
	if !program.IsBlock(n) {
		m.scalar = n
		return m
	}
	for step, child := range n.Steps() {
		switch {
		case step.Index >= 0 && program.IsBlock(child):
			head = "new"
		case step.Index >= 0:
			head = ""
		case n.Parent().Type() == document.Object && slices.Contains(mappings, n.Key()):
			head = "[" + quote(step.Key) + "]"
		default:
			head = identifier(step.Key)
		}
		m.body = append(m.body, w.setting(head, child))
	}
	return m
}
