package pkl

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/pkl/internal/link"
)

// A trail gathers what locate.pkl traces.
type trail struct {
	run *link.Run
	// walks have begun, in that order, and open are those that have not ended.
	walks, open []*walk
	// calls are those of the user's that have not returned.
	calls []link.Site
	// asking is the name of the member that the last line asked about, if it did.
	asking  *string
	subject string
}

// A walk leads from one object of the program to the nodes of a question that it has.
type walk struct {
	start int
	// trusted means that the object is known to be the node. Otherwise it only looks like it.
	trusted bool
	// during is the node whose member was being evaluated when the walk began, and asked is that of this walk.
	during, asked int
	// told is the site of the member that was last asked about.
	told  link.Site
	nodes map[int]sighting
}

// A sighting is what a walk has found of a node.
type sighting struct {
	// member holds the node, and inner is one of the node's own.
	member, inner link.Site
	// sampled means that the node has members, so that a zero inner tells that the user wrote none.
	sampled bool
}

// told returns at least four words of what one of the engine's modules has traced, and the second and third as
// numbers. The words are empty for any other trace. What is not a number or base64 is not used as one.
func told(text, uri string) (words []string, first, second int) {
	if line, ok := strings.CutPrefix(text, `text = "`); ok && strings.HasPrefix(uri, link.EnginePrefix) {
		words = strings.Fields(strings.TrimSuffix(line, `"`))
	}
	words = append(words, "", "", "", "")
	first, _ = strconv.Atoi(words[1])
	second, _ = strconv.Atoi(words[2])
	return words, first, second
}

func (t *trail) hear(_ bool, text, uri string) {
	words, first, second := told(text, uri)
	if words[0] == "" {
		return
	}
	decoded := func(word string) string {
		data, _ := base64.StdEncoding.DecodeString(word)
		return string(data)
	}
	w, asking := &walk{nodes: map[int]sighting{}}, t.asking
	if t.asking = nil; len(t.open) > 0 {
		w = t.open[len(t.open)-1]
	}
	switch words[0] {
	case "walk":
		inner := &walk{start: first, trusted: words[2] == "true", during: w.asked, nodes: map[int]sighting{}}
		t.walks, t.open = append(t.walks, inner), append(t.open, inner)
	case "back":
		t.open = t.open[:max(0, len(t.open)-1)]
	case "ask":
		w.asked, w.told, t.asking = first, link.Site{}, new(decoded(words[2]))
	case "member":
		// A library's member has no mark, and may go on to read one of the user's.
		if site := t.run.Site(first, second); asking != nil && site.Name == *asking {
			w.told = site
		}
	case "told":
		w.asked = 0
	case "keep":
		w.note(first, func(s *sighting) { s.member = cmp.Or(w.told, s.member) })
	case "sample":
		w.note(first, func(s *sighting) { s.inner, s.sampled = cmp.Or(s.inner, w.told), true })
	case "enter":
		t.calls = append(t.calls, t.run.Site(first, second))
	case "leave":
		t.calls = t.calls[:max(0, slices.Index(t.calls, t.run.Site(first, second)))]
	case "subject":
		t.subject, t.walks = decoded(words[1]), nil
	}
}

func (w *walk) note(node int, change func(*sighting)) {
	s := w.nodes[node]
	change(&s)
	w.nodes[node] = s
}
