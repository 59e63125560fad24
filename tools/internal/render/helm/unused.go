package helm

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
)

// Helm passes over a value that no template reads. A key is doubted if the chart does not have it by name,
// and it has not shown up in the output. It is unused if the chart renders the same without it. It is still
// not refused if it may only be switched off, as all is that belongs to a part which is not enabled.

// maxTrials bounds the further renders of one call. Keys that are still in doubt then pass.
const maxTrials = 64

// partSwitches are the keys that, by convention, switch on the object that they are in.
var partSwitches = []string{"enabled", "enable", "create", "install"}

// An unusedKey is one that is refused. Meant is a key that is near, or empty.
type unusedKey struct {
	route document.Route
	meant string
}

// A survey finds the unused keys of one call.
type survey struct {
	chart  *Chart
	values *document.Node
	// output has the text of each template. render gives the same for other values, or nil.
	output map[string]string
	render func(values *document.Node) map[string]string
	trials int
}

func (s *survey) unused(ctx context.Context) (refused []unusedKey) {
	for doubts := s.doubts(s.values, s.chart.rootPlace()); len(doubts) > 0 && ctx.Err() == nil; {
		idle := s.idleAmong(doubts)
		var inner []doubt
		for _, d := range doubts {
			if !slices.ContainsFunc(idle, d.is) {
				inner = append(inner, s.doubts(s.values.Follow(d.route), d.inside())...)
			} else if meant, isRefused := s.judge(d); isRefused {
				refused = append(refused, unusedKey{d.route, meant})
			}
		}
		doubts = inner
	}
	return refused
}

// A doubt is a key of the object at a place.
type doubt struct {
	in    place
	route document.Route
}

func (d doubt) key() string         { return d.route[len(d.route)-1].Key }
func (d doubt) inside() place       { return d.in.inner(d.route[len(d.route)-1]) }
func (d doubt) is(other doubt) bool { return slices.Equal(d.route, other.route) }

// doubts returns the outermost in a value. It asks what is cheapest first.
func (s *survey) doubts(value *document.Node, at place) (doubts []doubt) {
	for step, child := range value.Steps() {
		switch key := step.Key; {
		case step.Index >= 0 || at.hasDefault(key):
		// By convention these only hold anchors.
		case len(at.route) == 0 && (strings.HasPrefix(key, "x-") || strings.HasPrefix(key, ".") || strings.HasPrefix(key, "_")):
			continue
		case s.shows(at, key, child):
			continue
		case !at.isSpeltOut(key) && !at.declares(key):
			doubts = append(doubts, doubt{at, at.route.Field(key)})
			continue
		}
		doubts = append(doubts, s.doubts(child, at.inner(step))...)
	}
	return doubts
}

// shows reports whether the output has a key as it would if its object were passed on whole.
func (s *survey) shows(at place, key string, value *document.Node) bool {
	has := func(word string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(s.output)), func(text string) bool { return hasWord(text, word) })
	}
	switch {
	case !has(key):
		return false
	// Beside the chart's own keys, such a word may be there by chance.
	case len(at.defaultKeys()) > 0 && s.chart.mentions(key):
		return value.Type() < document.Array && len(value.Spelling()) >= 8 && has(value.Spelling())
	default:
		return true
	}
}

// hasWord reports whether text has a word with no letter or digit next to it.
func hasWord(text, word string) bool { return hasWordAfter(text, "", word) }

// hasWordAfter is [hasWord] for a word that comes after a mark.
func hasWordAfter(text, mark, word string) bool {
	joins := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z' || text[i] >= '0' && text[i] <= '9')
	}
	for at := 0; word != ""; at++ {
		i := strings.Index(text[at:], word)
		if i < 0 {
			return false
		}
		if at += i; !joins(at-1) && !joins(at+len(word)) && strings.HasSuffix(text[:at], mark) {
			return true
		}
	}
	return false
}

// isSame reports whether other values give the same output. After too many trials none do.
func (s *survey) isSame(values *document.Node) bool {
	s.trials++
	return s.trials <= maxTrials && maps.Equal(s.render(values), s.output)
}

// idleAmong returns the keys without which the chart renders the same.
func (s *survey) idleAmong(doubts []doubt) []doubt {
	values := s.values
	for _, d := range doubts {
		values = values.Put(d.route, nil)
	}
	if s.isSame(values) {
		return doubts
	} else if len(doubts) == 1 || s.trials > maxTrials {
		return nil
	}
	return slices.Concat(s.idleAmong(doubts[:len(doubts)/2]), s.idleAmong(doubts[len(doubts)/2:]))
}

// judge decides on a key that has no effect.
func (s *survey) judge(d doubt) (meant string, isRefused bool) {
	key, at := d.key(), d.in
	// A template among the values may read it.
	if s.values.Any(func(n *document.Node) bool { return strings.Contains(n.Text(), "{{") && hasWord(n.Text(), key) }) {
		return "", false
	}
	siblings := at.knownKeys()
	if meant = suggest.Nearest(key, siblings); !at.isOpen() {
		return meant, true
	}
	isSlip := meant != "" && suggest.Distance([]rune(strings.ToLower(key)), []rune(strings.ToLower(meant))) <= 1
	switch {
	case s.countsIfSet(d):
		return "", false
	case isSlip && s.countsAs(d, meant):
		return meant, true
	// A helper that is given its object may read it.
	case s.chart.readsAnywhere(key):
		return "", false
	case isSlip:
		return meant, true
	case s.countsIfOn(d):
		return "", false
	case meant != "":
		return meant, true
	case at.isShared():
		return "", false
	}
	if meant = suggest.Nearest(key, s.chart.readNames()); meant != "" && meant != key && s.countsAs(d, meant) {
		return meant, true
	}
	if len(siblings) == 0 || s.trials >= maxTrials {
		return "", false
	}
	// The object has an effect, so it is read key by key.
	emptied := document.ArrayOf(siblings, func(key string) *document.Node { return document.NewNull().As(key) })
	return "", len(at.route) == 0 || !s.isSame(s.values.Put(at.route, document.NewObject(emptied.Items()...)))
}

// countsAs reports whether a key has an effect under another name.
func (s *survey) countsAs(d doubt, name string) bool {
	return s.trials < maxTrials && !s.isSame(s.values.Put(d.route, nil).Put(d.in.route.Field(name), s.values.Follow(d.route)))
}

// countsIfSet reports whether a key lacks an effect only because its value is empty or false.
func (s *survey) countsIfSet(d doubt) bool {
	value := s.values.Follow(d.route)
	set := filled(value)
	return s.trials < maxTrials && !document.Equal(set, value) && !s.isSame(s.values.Put(d.route, set))
}

// filled returns a value in which each false is true, and no text is empty.
func filled(value *document.Node) *document.Node {
	switch {
	case value.Type() == document.Bool:
		return document.NewBool(true)
	case value.Type() == document.String && value.Text() == "":
		return document.NewString("x")
	case value.Type() < document.Array:
		return value
	}
	children := slices.Clone(value.Children())
	for i, child := range children {
		children[i] = filled(child).As(child.Key())
	}
	return value.Holding(children)
}

// countsIfOn reports whether a key has an effect once the parts that it lies in are switched on, or whether that cannot be told.
func (s *survey) countsIfOn(d doubt) bool {
	on, at := s.values, s.chart.rootPlace()
	for _, step := range d.in.route {
		at = at.inner(step)
		for _, key := range at.knownKeys() {
			if route := at.route.Field(key); slices.Contains(partSwitches, key) && at.isOff(key, s.values.Follow(route)) {
				on = on.Put(route, document.NewBool(true))
			}
		}
	}
	if on == s.values {
		return false
	}
	if s.trials += 2; s.trials > maxTrials {
		return true
	}
	with := s.render(on)
	return with == nil || !maps.Equal(with, s.render(on.Put(d.route, nil)))
}
