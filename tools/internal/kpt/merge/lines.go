package merge

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/lazy"
)

// file merges a file that holds no resources. Nil stands for an absent one.
func (m *merger) file(name string, o, u, l []byte) []byte {
	same := func(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }
	isText := func(b []byte) bool { return b != nil && utf8.Valid(b) && bytes.IndexByte(b, 0) < 0 }
	switch {
	case same(o, u) || same(u, l):
		return l
	case same(o, l):
		return u
	case m.undoing && path.Ext(name) == ".json" && m.jsonResource(name, o, u, l):
		return m.out[name]
	case !isText(u) || !isText(l) || o != nil && !isText(o),
		kptfile.IsResourceFile(name) && (breaks(string(o), string(u), string(l)) || !m.undoing && m.replaces(name, o, u, l)):
		return decide(m, whole(Conflict{File: name}, o != nil, u != nil, l != nil), u, l)
	}
	secret := kptfile.IsResourceFile(name) && bytes.Contains(slices.Concat(o, u, l), []byte("Secret")) ||
		conceal.Holds(name, o) || conceal.Holds(name, u) || conceal.Holds(name, l)
	return append([]byte{}, m.lines(Conflict{File: name, Line: 1}, secret, string(o), string(u), string(l))...)
}

// lines merges text that begins at the place c, and records its conflicts.
func (m *merger) lines(c Conflict, secret bool, o, u, l string) string {
	return m.clashes(c, true, o, u, l, func(s string) Value { return showText(s, secret) })
}

// clashes merges text with a conflict for each run of lines that clashes. Several are numbered.
// With inPlace set, the text's lines are those of the file from c on.
func (m *merger) clashes(c Conflict, inPlace bool, o, u, l string, show func(string) Value) string {
	count, n := 0, 0
	if merged := diff3(o, u, l, func(int, string, string, string) string { count++; return "" }); count == 0 {
		return merged
	}
	return diff3(o, u, l, func(offset int, o, u, l string) string {
		c := c
		if inPlace {
			c.Line += offset
		}
		if n++; count > 1 {
			c = c.about(fmt.Sprintf("(part %d)", n))
		}
		return decide(m, c.between(show(o), show(u), show(l)), u, l)
	})
}

// replaces reports whether a side has other resources in a file that merges
// by lines, in place of one that the other side changed. Lines would carry that edit over.
func (m *merger) replaces(name string, o, u, l []byte) bool {
	read := func(data []byte) []*doc { docs, _ := resourcesOf(Files{name: data}); return docs }
	olds, news := read(o), [2][]*doc{read(u), read(l)}
	with := [2]map[*doc]*doc{m.pair(olds, news[0], false), m.pair(olds, news[1], false)}
	for side := range news {
		if slices.ContainsFunc(news[side], func(d *doc) bool { return with[side][d] == nil }) && slices.ContainsFunc(olds, func(d *doc) bool {
			return with[side][d] == nil && with[1-side][d] != nil && !m.identical(d.node, with[1-side][d].node)
		}) {
			return true
		}
	}
	return false
}

// units cuts text into lines, but keeps a PEM block or a run of base64 in one piece, as a mix of two versions would be neither.
func units(text string) (out []string) {
	const minWidth = 32
	start, end, inPEM, inBase64 := 0, 0, false, false
	for line := range strings.Lines(text) {
		word := strings.TrimSpace(line)
		encoded := (inBase64 || len(word) >= minWidth) && base64Line().MatchString(word)
		if !inPEM && (!inBase64 || !encoded) && end > start {
			out, start = append(out, text[start:end]), end
		}
		end += len(line)
		inPEM = strings.HasPrefix(word, "-----BEGIN ") && !strings.Contains(word, "-----END ") || inPEM && !strings.Contains(word, "-----END ")
		inBase64 = encoded && len(word) >= minWidth
	}
	if end > start {
		out = append(out, text[start:])
	}
	return out
}

var base64Line = lazy.Regexp(`^[A-Za-z0-9+/]*=*$`)

// diff3 merges by lines, as git does: between the lines that both sides kept, it
// takes the side that changed. Where both did, it asks clash, which gets the
// number of local lines above. The result has the local line ends.
func diff3(origin, upstream, local string, clash func(offset int, o, u, l string) string) string {
	if merged, ok := pick(origin, upstream, local); ok {
		return merged
	}
	if model := cmp.Or(local, origin); isCRLF(model) != isCRLF(origin) || isCRLF(model) != isCRLF(upstream) {
		origin, upstream = endLike(origin, model), endLike(upstream, model)
	}
	o, u, l := units(origin), units(upstream), units(local)
	inU, inL := kept(o, u), kept(o, l)
	var out strings.Builder
	var fromO, fromU, fromL, above int
	for i := range len(o) + 1 {
		if inU[i] < 0 || inL[i] < 0 {
			continue
		}
		a, b, c := strings.Join(o[fromO:i], ""), strings.Join(u[fromU:inU[i]], ""), strings.Join(l[fromL:inL[i]], "")
		part, ok := pick(a, b, c)
		if !ok {
			part = clash(above, a, b, c)
		}
		if out.WriteString(part); i < len(o) {
			out.WriteString(o[i])
			above += strings.Count(c, "\n") + strings.Count(o[i], "\n")
		}
		fromO, fromU, fromL = i+1, inU[i]+1, inL[i]+1
	}
	return out.String()
}

func isCRLF(text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	return strings.HasSuffix(first, "\r")
}

// endLike gives text the line ends of model.
func endLike(text, model string) string {
	if text = strings.ReplaceAll(text, "\r\n", "\n"); isCRLF(model) {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
