package builtin

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// Default counts where nothing names a version. It is the one that Helm 4.2 assumes.
	Default = "1.36"
	// Newest is the last of [Minors].
	Newest = "1.37"
)

// Minors returns the versions whose kinds are here, oldest first.
func Minors() []string { return []string{"1.31", "1.32", "1.33", "1.34", "1.35", "1.36", Newest} }

// A Version is that of a cluster, which may lie outside [Minors].
type Version struct {
	// Text is the version as Helm gets it: whole, and with a patch.
	Text string
	// Minor is the version without its patch, and Nearest the one of [Minors] that stands for it.
	Minor, Nearest string
	// Older and Newer say on which side of [Minors] it lies, if on either.
	Older, Newer bool
}

// ParseVersion reads a version such as 1.36 or v1.36.2, with any suffix that a managed cluster adds.
func ParseVersion(text string) (Version, error) {
	m := versionSyntax.FindStringSubmatch(text)
	if m == nil {
		return Version{}, fmt.Errorf("%q is not a version of Kubernetes, such as %s or %[2]s.2", text, Default)
	}
	v := Version{Text: text, Minor: m[1], Nearest: m[1]}
	if m[2] == "" {
		v.Text += ".0"
	}
	switch oldest := Minors()[0]; {
	case number(v.Minor) < number(oldest):
		v.Nearest, v.Older = oldest, true
	case number(v.Minor) > number(Newest):
		v.Nearest, v.Newer = Newest, true
	}
	return v, nil
}

var versionSyntax = regexp.MustCompile(`^v?(1\.(?:0|[1-9]\d?\d?))(\+|\.\d+(?:[-+][\w.+-]+)?)?$`)

func number(minor string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(minor, "1.")) // Each minor is well formed.
	return n
}

// CheckVersion reports whether a version may be asked for. An older one than [Minors] may
// not, as their kinds would pass fields that it lacks.
func CheckVersion(text string) error {
	v, err := ParseVersion(text)
	if v.Older {
		return fmt.Errorf("there are no built-in schemas for Kubernetes %s: the oldest are for %s", v.Minor, v.Nearest)
	}
	return err
}

// parseMinor returns the one of [Minors] that a version belongs to. An empty one means [Default].
func parseMinor(text string) (string, error) {
	if text == "" {
		return Default, nil
	}
	if v, _ := ParseVersion(text); slices.Contains(Minors(), v.Minor) {
		return v.Minor, nil
	}
	return "", fmt.Errorf("there are no built-in schemas for Kubernetes %q, only for %s to %s; cluster: reads those of any server", text, Minors()[0], Newest)
}
