package diag

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/suggest"
)

// A Silence drops the findings that have a code. Each other field, if set, narrows it to some objects.
type Silence struct {
	Code      Code   `yaml:"code" weft:"required"`
	Kind      string `yaml:"kind"`
	Namespace string `yaml:"namespace"`
	Name      string `yaml:"name"`
}

// Silenced returns the findings that no silence drops.
func (l List) Silenced(silences []Silence) List {
	if len(silences) == 0 {
		return l
	}
	return l.Filter(func(d Diagnostic) bool {
		return !slices.ContainsFunc(silences, func(s Silence) bool {
			o := d.Object
			return s.Code == cmp.Or(d.Code, InvalidInput) &&
				cmp.Or(s.Kind, o.Kind) == o.Kind && cmp.Or(s.Namespace, o.Namespace) == o.Namespace && cmp.Or(s.Name, o.Name) == o.Name
		})
	})
}

// Check fails for a text that is no code, with which a silence would do nothing.
func (c Code) Check() error {
	if slices.Contains(codes, c) {
		return nil
	}
	names := make([]string, len(codes))
	for i, code := range codes {
		names[i] = string(code)
	}
	return fmt.Errorf("no finding has the code %q%s", c, suggest.Hint(string(c), names))
}
