package merge

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/catalog"
	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/yamllayout"
)

var pipelineLists = []string{"mutators", "validators"}

// functionKey leaves out an image's registry, tag and digest, so that a new one is an edit.
func functionKey(f *yaml.Node) string {
	if image := yamllayout.Text(f, "image"); image != "" {
		return "image=" + path.Base(catalog.Repository(image))
	}
	return firstOf("exec")(f)
}

// stepName is what a conflict calls a step. With shared set, others run the same function.
func stepName(f *yaml.Node, shared bool) string {
	name := functionKey(f)
	if config := firstOf("configPath")(f); shared && config != "" {
		name += "," + config
	}
	return cmp.Or(firstOf("name")(f), name)
}

// stepSign stands for some fields of a step. It is empty if the step has none of them.
func stepSign(f *yaml.Node, fields ...string) (sign string) {
	for _, field := range fields {
		if n := yamllayout.Get(f, field); len(content(n)) > 0 || yamllayout.Text(n) != "" {
			sign += field + "=" + strconv.FormatUint(newHasher().sum(n).value, 36)
		}
	}
	return sign
}

// differ reports whether two steps both have a field, with different values.
func differ(a, b *yaml.Node, field string) bool {
	return yamllayout.Text(a, field) != "" && yamllayout.Text(b, field) != "" && yamllayout.Text(a, field) != yamllayout.Text(b, field)
}

// otherStep reports whether two steps differ in their config, and in name or in the file of that.
func otherStep(a, b *yaml.Node) bool {
	return (differ(a, b, "name") || differ(a, b, "configPath")) && stepSign(a, "configPath", "configMap") != stepSign(b, "configPath", "configMap")
}

// unlike reports whether two steps of one image have so little else in common that one may have replaced the other.
func unlike(a, b *yaml.Node) bool {
	keys, others := yamllayout.Fields(yamllayout.Get(a, "configMap")), yamllayout.Fields(yamllayout.Get(b, "configMap"))
	shared := slices.ContainsFunc(slices.Collect(maps.Keys(keys)), func(key string) bool { return others[key][0] != nil })
	x, y := stepSign(a, "selectors"), stepSign(b, "selectors")
	return differ(a, b, "configPath") || len(keys) > 0 && len(others) > 0 && !shared || x != "" && y != "" && x != y
}

// excludes reports whether the sides changed a step so that it would have two fields of which it may have one.
func excludes(r *row) bool {
	return slices.ContainsFunc([][]string{{"configPath", "configMap"}, {"image", "exec"}}, func(pair []string) bool {
		o, u, l := stepSign(r.node(0), pair...), stepSign(r.node(1), pair...), stepSign(r.node(2), pair...)
		return u != "" && l != "" && u != o && l != o && (yamllayout.Text(r.node(1), pair[0]) == "") != (yamllayout.Text(r.node(2), pair[0]) == "")
	})
}

// linkSteps matches the versions of a pipeline's list, trying the surest signs first.
func (w *walker) linkSteps(lists [3][]*item) {
	// by passes over steps that were matched by name. Steps with different names are never one.
	by := func(from, to int, sign func(*yaml.Node) string, accept func(x, y *item) bool) {
		linkBy(lists[from], lists[to], func(x *item) string {
			name := yamllayout.Text(x.node, "name")
			if s := sign(x.node); s != "" && (name == "" || name != yamllayout.Text(x.row.node(from+to-x.side), "name")) {
				return x.key + "\x00" + s
			}
			return ""
		}, func(x, y *item) {
			if !differ(x.node, y.node, "name") && (accept == nil || accept(x, y)) {
				link(x, y)
			}
		})
	}
	signs := func(from, to int, all ...[]string) {
		linkBy(lists[from], lists[to], func(x *item) string { return yamllayout.Text(x.node, "name") }, link)
		w.linkUnchanged(lists[from], lists[to])
		for _, fields := range all {
			by(from, to, func(f *yaml.Node) string { return stepSign(f, fields...) }, nil)
		}
	}
	for side := 1; side < 3; side++ {
		signs(0, side, []string{"configPath", "selectors", "exclude"}, []string{"configPath"}, []string{"configMap"}, []string{"selectors", "exclude"})
	}
	// A step that shares its image with none needs no other sign. If it may be
	// another step, no edit is carried to it but a new version of that image.
	unversioned := func(f *yaml.Node) *yaml.Node { return like(like(f, nil, "image"), nil, "tag") }
	for side := 1; side < 3; side++ {
		by(0, side, func(f *yaml.Node) string {
			return cmp.Or(catalog.Repository(yamllayout.Text(f, "image")), yamllayout.Text(f, "exec"))
		}, func(x, y *item) bool {
			return !unlike(x.node, y.node) || w.identical(unversioned(x.node), unversioned(x.row.node(3-side)))
		})
	}
	signs(1, 2, []string{"configPath"}) // Both sides may have added one step.
}

// expressionsKey is the field in which a step holds its annotation of expressions during a merge.
const expressionsKey = "(expressions)"

// eachStep returns a Kptfile whose steps are copies that change has seen. It is
// told the keys by which an annotation may name the step: by position, and by name.
func (h hasher) eachStep(k *yaml.Node, change func(step *yaml.Node, byPosition, byName string)) *yaml.Node {
	for _, name := range pipelineLists {
		if list := yamllayout.Get(k, "pipeline", name); len(content(list)) > 0 {
			list = h.copyOf(list)
			for i, step := range list.Content {
				list.Content[i] = h.copyOf(step)
				change(list.Content[i], kptfile.ExpressionsPrefix+name+"."+strconv.Itoa(i), kptfile.ExpressionsPrefix+yamllayout.Text(step, "name"))
			}
			k = h.replaced(k, list, "pipeline", name)
		}
	}
	return k
}

func hasExpressions(k *yaml.Node) bool {
	return slices.ContainsFunc(content(yamllayout.Get(k, "metadata", "annotations")), func(n *yaml.Node) bool { return strings.HasPrefix(n.Value, kptfile.ExpressionsPrefix) })
}

// attach moves a Kptfile's annotations of expressions into their steps, so that they go where the steps go.
func (h hasher) attach(k *yaml.Node) *yaml.Node {
	if !hasExpressions(k) {
		return k
	}
	notes := h.copyOf(yamllayout.Get(k, "metadata", "annotations"))
	k = h.eachStep(k, func(step *yaml.Node, byPosition, byName string) {
		if i := max(yamllayout.Index(notes, byPosition), yamllayout.Index(notes, byName)); i >= 0 {
			key := h.copyOf(notes.Content[i])
			key.Value = expressionsKey
			step.Content = append(step.Content, key, notes.Content[i+1])
			notes.Content = slices.Delete(notes.Content, i, i+2)
		}
	})
	if len(notes.Content) == 0 {
		return h.replaced(k, nil, "metadata", "annotations")
	}
	return h.replaced(k, notes, "metadata", "annotations")
}

// detach is the reverse of attach, for the merge of two Kptfiles.
func (h hasher) detach(k, upstream, local *yaml.Node) *yaml.Node {
	theirs, ours := yamllayout.Get(upstream, "metadata", "annotations"), yamllayout.Get(local, "metadata", "annotations")
	var pairs [][]*yaml.Node
	k = h.eachStep(k, func(step *yaml.Node, byPosition, byName string) {
		if i := yamllayout.Index(step, expressionsKey); i >= 0 {
			key := h.copyOf(step.Content[i])
			if key.Value = byPosition; max(yamllayout.Index(ours, byName), yamllayout.Index(theirs, byName)) >= 0 {
				key.Value = byName
			}
			pairs = append(pairs, []*yaml.Node{key, step.Content[i+1]})
			step.Content = slices.Delete(step.Content, i, i+2)
		}
	})
	if len(pairs) == 0 {
		return k
	}
	notes := yamllayout.Get(k, "metadata", "annotations")
	if is(notes, yaml.MappingNode) {
		notes = h.copyOf(notes)
	} else {
		notes = &yaml.Node{Kind: yaml.MappingNode}
		k = like(k, local, "metadata", "annotations")
		if yamllayout.Get(k, "metadata", "annotations") == nil {
			k = like(k, upstream, "metadata", "annotations")
		}
	}
	// Each goes where the local Kptfile has its key, else last.
	place := func(pair []*yaml.Node) int {
		if i := yamllayout.Index(ours, pair[0].Value); i >= 0 {
			return i
		}
		return len(content(ours)) + len(content(theirs))
	}
	slices.SortStableFunc(pairs, func(a, b []*yaml.Node) int { return cmp.Compare(place(a), place(b)) })
	for _, pair := range pairs {
		notes.Content = slices.Insert(notes.Content, min(place(pair), len(notes.Content)), pair...)
	}
	return h.replaced(k, notes, "metadata", "annotations")
}
