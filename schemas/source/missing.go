package source

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/suggest"
)

// missing reports what the user asked for and did not get, and says what was there instead.
func (m *merged) missing(sources []string, inputs int, include filter) diag.List {
	var problems diag.List
	if len(m.shared) > 0 && len(include) == 0 {
		return nil
	}
	if m.onlyBuiltins && len(m.definitions) == 0 {
		problems.Addf(diag.Position{File: ClusterPrefix}, "", "the cluster has only built-in kinds; --include '*' imports those")
		return problems
	}
	if len(m.named) == 0 {
		names := make([]string, len(sources))
		for i, source := range sources {
			names[i] = displayName(source)
		}
		problems.Addf(diag.Position{File: abridge(names)}, "", "no CRD, XRD or OpenAPI schema found: %s", m.describeSkipped(inputs))
		return problems
	}
	for _, p := range include {
		if !slices.ContainsFunc(m.named, p.matches) {
			problems.Addf(diag.Position{}, "", "--include %q matches nothing: %s", p.text, m.describeNamed(p))
		}
	}
	if len(problems) == 0 && len(m.definitions) == 0 {
		// Each definition has warned that it serves no version.
		problems = append(problems, m.warnings...)
		problems.Addf(diag.Position{}, "", "no definition in the input serves a version")
	}
	return problems
}

func (m *merged) describeSkipped(inputs int) string {
	switch {
	case inputs == 0:
		return "there is no .yaml, .yml or .json file"
	case len(m.skipped) == 0 && len(m.augments) > 0:
		return "the input holds only augments"
	case len(m.skipped) == 0:
		return "the input is empty"
	}
	counts := make(map[string]int)
	for _, kind := range m.skipped {
		counts[kind]++
	}
	var found []string
	for _, kind := range sortedSet(m.skipped) {
		if kind != "" {
			found = append(found, fmt.Sprintf("%d %s", counts[kind], printable(kind)))
		}
	}
	if n := counts[""]; n == 1 {
		found = append(found, "1 document without a kind")
	} else if n > 1 {
		found = append(found, fmt.Sprintf("%d documents without a kind", n))
	}
	return "the input holds " + abridge(found)
}

// describeNamed lists the kinds in the pattern's group or, if it has none, the groups.
func (m *merged) describeNamed(p pattern) string {
	var groups, kinds []string
	for _, name := range m.named {
		groups = append(groups, printable(cmp.Or(name.group, coreGroup)))
		if glob(p.group, cmp.Or(name.group, coreGroup)) {
			kinds = append(kinds, printable(name.kind))
		}
	}
	subject, typed, names := "that group has the kinds ", p.kind, sortedSet(kinds)
	if len(kinds) == 0 {
		subject, typed, names = "the input has the groups ", p.group, sortedSet(groups)
	}
	return subject + abridge(names) + suggest.Hint(typed, names)
}

func sortedSet(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// printable quotes a name that was never checked, if it needs that.
func printable(name string) string {
	if quoted := strconv.Quote(name); name == "" || quoted != `"`+name+`"` {
		return quoted
	}
	return name
}

// abridge joins names, of which a large provider has hundreds.
func abridge(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
