package expr

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/yamllayout"
)

const maxListed = 8

// whyEmpty names the first link of the chain that left nothing, and what it nearly matched.
func (s *selection) whyEmpty() string {
	if s.from == nil {
		return "the package has no resources"
	}
	before := s.from.from
	if len(before.members()) == 0 {
		return before.whyEmpty()
	}
	message := s.chain() + " selects no resource"

	keys := slices.Collect(maps.Keys(s.from.byKey()))
	distances := make(map[string]int, len(keys))
	for _, key := range keys {
		distances[key] = distance(key, s.key)
	}
	slices.SortFunc(keys, func(a, b string) int { return cmp.Or(distances[a]-distances[b], cmp.Compare(a, b)) })
	message += "; the nearest are " + listed(keys, strconv.Quote)

	for before.from != nil {
		before = before.from.from
	}
	if others := (index{from: before, axis: s.from.axis}).byKey()[s.key]; others != nil {
		message += "; the earlier links rule out " + listed(others.members(), describe)
	}
	return message
}

// distance is the number of edits between two names, whatever their case. One
// that contains the other counts as one edit away, as pipelines add prefixes.
func distance(a, b string) int {
	const longestName = 253
	a, b = strings.ToLower(a[:min(len(a), longestName)]), strings.ToLower(b[:min(len(b), longestName)])
	if a != b && a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a)) {
		return 1
	}
	return suggest.Distance([]rune(a), []rune(b))
}

func describe(item *yaml.RNode) string {
	text := item.GetApiVersion() + " " + yamllayout.Named(item.YNode()).String()
	if file := fileOf(item); file != "" {
		text += " (" + file + ")"
	}
	return text
}

func listed[T any](all []T, text func(T) string) string {
	var parts []string
	for _, v := range all[:min(len(all), maxListed)] {
		parts = append(parts, text(v))
	}
	if len(all) > maxListed {
		parts = append(parts, fmt.Sprintf("and %d more", len(all)-maxListed))
	}
	return strings.Join(parts, ", ")
}
