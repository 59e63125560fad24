package example

import (
	"slices"
	"strconv"
	"strings"

	celmodel "k8s.io/apiserver/pkg/cel"

	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/schemas"
)

// Hints aim values at some rules. With none, a value is as small and plain as its schema allows.
type Hints struct {
	// Names are fields that are worth setting, and Texts and Numbers are worth trying, with their neighbours.
	Names, Texts []string
	Numbers      []float64
	// Varied asks for any value, even with no other hint.
	Varied bool
}

var ruleWord = lazy.Regexp(`"""(?s:.*?)"""|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[A-Za-z_]\w*|\d+(?:\.\d+)?`)

// HintsOf returns the names and constants in rules.
func HintsOf(rules ...schemas.Rule) Hints {
	h := Hints{Varied: true}
	for _, rule := range rules {
		for _, word := range ruleWord().FindAllString(rule.Rule, -1) {
			if word[0] == '"' || word[0] == '\'' {
				h.Texts = append(h.Texts, strings.Trim(word, word[:1]))
			} else if number, err := strconv.ParseFloat(word, 64); err == nil && word[0] <= '9' {
				h.Numbers = append(h.Numbers, number)
			} else if name, ok := celmodel.Unescape(word); ok {
				h.Names = append(h.Names, name)
			}
		}
	}
	return h
}

func (h Hints) and(other Hints) Hints {
	return Hints{slices.Concat(h.Names, other.Names), slices.Concat(h.Texts, other.Texts), slices.Concat(h.Numbers, other.Numbers), h.Varied || other.Varied}
}
