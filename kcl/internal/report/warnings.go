package report

import "slices"

// OnlyWarns reports whether a report without colours has nothing but warnings, as of an unused import.
func OnlyWarns(raw string) bool {
	all := parse(raw)
	return all != nil && !slices.ContainsFunc(all, func(d diagnostic) bool { return !d.warning })
}
