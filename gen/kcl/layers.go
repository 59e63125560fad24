package kcl

import (
	"fmt"
	"strings"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/gen/internal/program"
	"github.com/weft/weft/internal/document"
)

// layers prints each kustomization, and the items that they give. Resources are the variables of those.
func (w *printer) layers(layers []gen.Layer, resources []string) {
	var names, overlays, choices []string
	for _, l := range layers {
		name := "_" + w.names.Claim(strings.Join(program.LayerWords(l), "_"), keywords)
		settings := "_" + w.names.Claim(name[1:]+"_kustomization", keywords)
		if w.WriteString("\n" + settings + " = kustomize.Kustomization "); len(w.comments) > 0 {
			w.liftComments(l.Kustomization, nil)
		}
		w.block(0, "{", l.Kustomization.Fields(), "}", w.entry)
		w.WriteString("\n" + name + " = kustomize.base(" + settings + ", ")
		w.block(0, "[", document.ArrayOf(program.PartNames(l, resources, names), document.NewString).Items(), "])\n", func(_ int, n *document.Node) { w.WriteString(n.Text()) })
		if names = append(names, name); l.IsOverlay {
			overlays, choices = append(overlays, name), append(choices, stringLiteral(l.Name)+" = "+name)
		}
	}
	switch len(overlays) {
	case 0:
		return
	case 1:
		w.WriteByte('\n')
	default:
		overlays[0] = "_" + w.names.Claim("chosen", keywords)
		all := "_" + w.names.Claim("overlays", keywords)
		fmt.Fprintf(w, "\n%s = {%s}\n", all, strings.Join(choices, ", "))
		fmt.Fprintf(w, "%s = %s[str(option(%q))]\n", overlays[0], all, gen.OverlayArgument)
		fmt.Fprintf(w, "assert %s, \"give -D %s=NAME, with one of {}\".format(list(%s))\n", overlays[0], gen.OverlayArgument, all)
	}
	fmt.Fprintf(w, "items = kustomize.build(%[1]s.kustomization, %[1]s.resources)\n", overlays[0])
}
