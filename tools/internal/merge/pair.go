package merge

import (
	"cmp"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// What kpt adds to the resources that it fetches.
const (
	mergeComment  = "# kpt-merge: "
	identifierKey = "internal.kpt.dev/upstream-identifier"
	usageKey      = "cnrm.cloud.google.com/blueprint"
)

// upstreamName returns the namespace and name that the resource was fetched with.
func (d *doc) upstreamName() string {
	if d.isKptfile() {
		return ""
	}
	name := d.name()
	if parts := strings.Split(text(d.node, "metadata", "annotations", identifierKey), "|"); len(parts) == 4 {
		name = parts[2] + "/" + parts[3]
	}
	if i := indexOf(d.node, "metadata"); i >= 0 {
		if marked, ok := strings.CutPrefix(cmp.Or(d.node.Content[i].LineComment, d.node.Content[i+1].LineComment), mergeComment); ok {
			name = strings.TrimSpace(marked)
		}
	}
	// The annotation has these words for no namespace.
	if namespace, rest, _ := strings.Cut(name, "/"); namespace == "default" || namespace == "~C" {
		return "/" + rest
	}
	return name
}

// bare returns the resource without kpt's annotations.
func (d *doc) bare() *yaml.Node {
	n := like(like(d.node, nil, "metadata", "annotations", identifierKey), nil, "metadata", "annotations", usageKey)
	if len(content(get(n, "metadata", "annotations"))) == 0 {
		n = like(n, nil, "metadata", "annotations")
	}
	return n
}

var comment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(?:^|[ \t])(#[^\r\n]*)`) })

// unedited reports whether d has the values of o and no new comment, leaving aside what kpt adds.
func (m *merger) unedited(o, d *doc) bool {
	known := map[string]bool{}
	for _, c := range comment().FindAllStringSubmatch(o.text+o.tail, -1) {
		known[c[1]] = true
	}
	return m.equal(o.bare(), d.bare()) && !slices.ContainsFunc(comment().FindAllStringSubmatch(d.text+d.tail, -1), func(c []string) bool {
		return !known[c[1]] && !strings.HasPrefix(c[1], mergeComment)
	})
}

// pair finds for resources of a the same in b, trying the surest signs first.
// With guess set it also follows renames that left no mark.
func (m *merger) pair(a, b []*doc, guess bool) map[*doc]*doc {
	partner := map[*doc]*doc{}
	by := func(key func(*doc) string, accept func(x, y *doc) bool) {
		groups := map[string][2][]*doc{}
		for side, docs := range [][]*doc{a, b} {
			for _, d := range docs {
				if partner[d] == nil {
					k := d.kind() + "\x00" + key(d)
					g := groups[k]
					g[side] = append(g[side], d)
					groups[k] = g
				}
			}
		}
		for _, g := range groups {
			if len(g[0]) == 1 && len(g[1]) == 1 && (accept == nil || accept(g[0][0], g[1][0])) {
				partner[g[0][0]], partner[g[1][0]] = g[1][0], g[0][0]
			}
		}
	}
	for _, key := range []func(*doc) string{
		func(d *doc) string { return d.upstreamName() + "\x00" + d.name() },
		(*doc).upstreamName,
		(*doc).name,
	} {
		by(func(d *doc) string { return d.file + "\x00" + key(d) }, nil)
		by(key, nil)
	}
	if guess {
		by(func(d *doc) string { return text(d.node, "metadata", "name") }, m.similar)
		by(func(d *doc) string { return jsonOf(like(d.node, nil, "metadata")) }, m.similar)
		by(func(d *doc) string { return d.file }, m.similar)
		by(func(*doc) string { return "" }, m.similar)
	}
	return partner
}

// similar reports whether two resources share more than half of their values, or have none besides metadata.
func (m *merger) similar(a, b *doc) bool {
	counts, total := map[uint64][2]int{}, 0
	for side, d := range []*doc{a, b} {
		var walk func(n *yaml.Node, at uint64)
		walk = func(n *yaml.Node, at uint64) {
			if n.Kind == yaml.ScalarNode {
				leaf := mix(at, m.sum(n).value)
				c := counts[leaf]
				c[side]++
				counts[leaf], total = c, total+1
			}
			for i, c := range n.Content {
				if n.Kind == yaml.SequenceNode {
					walk(c, at)
				} else if i%2 == 1 {
					walk(c, mix(at, maphash.String(seed, n.Content[i-1].Value)))
				}
			}
		}
		walk(like(like(like(d.node, nil, "metadata"), nil, "apiVersion"), nil, "kind"), 0)
	}
	shared := 0
	for _, c := range counts {
		shared += 2 * min(c[0], c[1])
	}
	return 2*shared > total || total == 0 && a.file == b.file
}
