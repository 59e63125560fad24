package yamllayout

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/internal/lazy"
)

// Equal reports whether two nodes, which may be nil, have the same values to readers of both YAML 1.1 and 1.2.
// It ignores the order of keys, which a << may change.
func Equal(a, b *yaml.Node) bool {
	switch {
	case a == nil || b == nil || a.Kind != b.Kind:
		return false
	case a.Kind == yaml.AliasNode:
		return a.Value == b.Value
	case a.Kind == yaml.ScalarNode:
		tag := a.ShortTag()
		return tag == b.ShortTag() && (a.Value == b.Value || tag == yaml.NodeTagNull) && isBare(a) == isBare(b)
	case len(a.Content) != len(b.Content):
		return false
	case a.Kind != yaml.MappingNode:
		return slices.EqualFunc(a.Content, b.Content, Equal)
	}
	var fields map[string][2]*yaml.Node
	for i := 0; i < len(b.Content); i += 2 {
		value := a.Content[i+1]
		if key := b.Content[i].Value; key != a.Content[i].Value {
			if fields == nil {
				fields = Fields(a)
			}
			value = fields[key][1]
		}
		if !Equal(value, b.Content[i+1]) {
			return false
		}
	}
	return true
}

// isBare reports whether a scalar is a string only to some readers, and is meant to stay without quotes.
func isBare(n *yaml.Node) bool {
	return n.Style == 0 && isAmbiguous(n.Value) && (n.Tag == "" || Spelling(n) != "") || isTemplate(n)
}

// IsOldBool reports whether n is an unquoted yes, off or the like, which Kubernetes reads as a boolean.
func IsOldBool(n *yaml.Node) bool { return isOldBool(n.Value) && isBare(n) }

func isOldBool(s string) bool {
	switch s {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return true
	}
	return false
}

var base60 = lazy.Regexp(`^[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?$`)

// isAmbiguous reports whether s, without quotes, is a string in YAML 1.2 and something else in 1.1.
func isAmbiguous(s string) bool {
	return isOldBool(s) || s == "=" || s == "<<" || s != "" && s[0] <= '9' && strings.Contains(s, ":") && base60().MatchString(s)
}
