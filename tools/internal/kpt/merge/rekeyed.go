package merge

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/augment"
)

// rekeyedPrefix sets the findings of rekeyed apart from the keys of items.
const rekeyedPrefix = "\x00"

// rekeyed finds the items that one side seems to have given another key, as a port its number, while the other
// changed or deleted them. Taken for a deletion and an addition, they would be there twice, or come back.
func (w *walker) rekeyed(at spot, m *matching) {
	taken := map[*row]bool{}
	for _, r := range slices.Concat(slices.Collect(maps.Values(m.unsure))...) {
		taken[r] = true
	}
	groups := map[string][3][]*row{}
	for side, list := range m.lists {
		for _, x := range list {
			if r := x.row; !taken[r] && (x.alone() || side == 0 && slices.Contains(r[:], nil)) {
				if sign := w.likeness(at, m.steps, x.node); sign != "" {
					g := groups[sign]
					g[side] = append(g[side], r)
					groups[sign] = g
				}
			}
		}
	}
	for sign, g := range groups {
		var rows []*row
		// Two new ports cannot have one name, whereas a volume can be mounted twice.
		twice := at.key == "ports" && len(g[1]) > 0 && len(g[2]) > 0 && yamllayout.Text(g[1][0].node(1), "name") != ""
		for side := 1; side < 3; side++ {
			disputed := slices.DeleteFunc(slices.Clone(g[0]), func(r *row) bool { return r[side] != nil || w.equal(r.node(0), r.node(3-side)) })
			if twice || len(disputed) > 0 && len(g[side]) > 0 {
				rows = slices.Concat(rows, slices.DeleteFunc(disputed, func(r *row) bool { return slices.Contains(rows, r) }), g[side])
			}
		}
		if len(rows) > 0 {
			m.unsure[rekeyedPrefix+sign] = rows
		}
	}
}

// likeness is what an item keeps when its key changes. It is empty if nothing tells.
func (w *walker) likeness(at spot, step bool, n *yaml.Node) string {
	if step {
		program, _, _ := strings.Cut(yamllayout.Text(n, "exec"), " ")
		return cmp.Or(stepSign(n, "configPath", "configMap"), program)
	}
	if !at.merges(augment.MergeByKeys) || slices.Contains(at.field.Marks.Merge.Keys, "name") {
		return ""
	}
	for _, key := range at.field.Marks.Merge.Keys {
		n = like(n, nil, key)
	}
	return strconv.FormatUint(w.sum(cmp.Or(yamllayout.Get(n, "name"), n)).value, 36)
}
