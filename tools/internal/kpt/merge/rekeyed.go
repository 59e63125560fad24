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
	likeness := func(x *item) (sign string, ok bool) {
		if !taken[x.row] && x.lacksVersion() {
			sign = w.likeness(at, m.steps, x.node)
		}
		return sign, sign != ""
	}
	for sign, g := range bySign(likeness, m.lists[:]...) {
		// Two new ports cannot have one name, whereas a volume can be mounted twice.
		twice := at.key == "ports" && len(g[1]) > 0 && len(g[2]) > 0 && yamllayout.Text(g[1][0].node, "name") != ""
		for side := 1; side < 3; side++ {
			disputed := slices.DeleteFunc(slices.Clone(g[0]), func(x *item) bool { return x.row[side] != nil || w.equal(x.node, x.row.node(3-side)) })
			if !twice && (len(disputed) == 0 || len(g[side]) == 0) {
				continue
			}
			for _, x := range slices.Concat(disputed, g[side]) {
				if !taken[x.row] {
					taken[x.row], m.unsure[rekeyedPrefix+sign] = true, append(m.unsure[rekeyedPrefix+sign], x.row)
				}
			}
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
