package conceal

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/weft/weft/internal/lazy"
)

// LastApplied is the annotation in which kubectl keeps a copy of a whole object.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// maxEmbedding is how deeply manifests are looked for in the strings of manifests.
const maxEmbedding = 3

var (
	secretKind = lazy.Regexp(`kind\\*["']?\s*:\s*\\*["']?Secret(?:List)?\b`)
	secretData = lazy.Regexp(`(?:\b|\\n)(?:data|stringData)\\*["']?\s*:`)
	privateKey = lazy.Regexp(`-----BEGIN [A-Z ]*PRIVATE KEY`)
)

// mentionsSecret reports whether text, which need not parse, seems to have a Secret's data or a private key.
func mentionsSecret(text string) bool {
	return strings.Contains(text, "Secret") && secretKind().MatchString(text) && secretData().MatchString(text) || hasPrivateKey(text)
}

func hasPrivateKey(text string) bool {
	return strings.Contains(text, "PRIVATE KEY") && privateKey().MatchString(text)
}

// A sort says why a scalar is secret.
type sort int

const (
	public   sort = iota
	named         // Its name is that of a credential.
	embedded      // It is a manifest that may have a Secret.
	plain         // It is a Secret's.
	encoded       // The same, in base64.
)

// A walker visits the scalars of objects. It looks at any depth, as a List or another resource may wrap a Secret.
type walker struct {
	// visit is given the keys that lead to each scalar, which it must not keep.
	visit func(n *yaml.Node, as sort, path []string)
	// sawSecret is set for one without data too.
	sawSecret bool

	path     []string
	followed map[*yaml.Node]bool
}

func field(n *yaml.Node, key string) *yaml.Node {
	for i := 0; n != nil && n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
		if value := n.Content[i+1]; n.Content[i].Value == key && value.Kind == yaml.AliasNode {
			return value.Alias
		} else if n.Content[i].Value == key {
			return value
		}
	}
	return nil
}

func textOf(n *yaml.Node, key string) string {
	if value := field(n, key); value != nil {
		return value.Value
	}
	return ""
}

// IsSecret tells a Secret from a reference to one, and from a custom resource that only has the same kind.
func IsSecret(n *yaml.Node) bool {
	return textOf(n, "kind") == "Secret" && (field(n, "data") != nil || field(n, "stringData") != nil ||
		field(n, "metadata") != nil && !strings.Contains(textOf(n, "apiVersion"), "/"))
}

// walk takes n for a Secret if assumed is set, whatever it says that it is.
func (w *walker) walk(n *yaml.Node, as sort, assumed bool) {
	switch n.Kind {
	case yaml.AliasNode:
		// Where it is written, it has been visited as what it is there.
		if (as != public || assumed) && !w.followed[n.Alias] {
			if w.followed == nil {
				w.followed = map[*yaml.Node]bool{}
			}
			w.followed[n.Alias] = true
			w.walk(n.Alias, as, assumed)
		}
	case yaml.ScalarNode:
		switch {
		case as >= plain:
		case assumed, hasPrivateKey(n.Value):
			as = plain
		case mentionsSecret(n.Value):
			as = embedded
		case n.Value == "true" || n.Value == "false":
			as = public
		}
		if n.Value != "" && n.Tag != "!!null" {
			w.visit(n, as, w.path)
		}
	case yaml.MappingNode:
		w.object(n, as, assumed || IsSecret(n))
	default:
		for i, item := range n.Content {
			w.below(strconv.Itoa(i), item, as, assumed)
		}
	}
}

func (w *walker) below(key string, n *yaml.Node, as sort, assumed bool) {
	w.path = append(w.path, key)
	w.walk(n, as, assumed)
	w.path = w.path[:len(w.path)-1]
}

func (w *walker) object(n *yaml.Node, as sort, secret bool) {
	w.sawSecret = w.sawSecret || secret
	kind, name := textOf(n, "kind"), textOf(n, "name")
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value, inner := n.Content[i].Value, n.Content[i+1], public
		switch {
		case as >= plain:
			inner = as
		case secret && key == "data":
			inner = encoded
		// A misspelt stringData is no less secret.
		case secret && !slices.Contains([]string{"apiVersion", "kind", "metadata", "type", "immutable"}, key),
			key == "stringData" && kind != "" && kind != "ConfigMap",
			key == "literals" && slices.Contains(w.path, "secretGenerator"):
			inner = plain
		case key == LastApplied:
			inner = embedded
		case IsCredential(key), key == "value" && IsCredential(name):
			inner = named
		}
		w.below(key, value, inner, kind == "SecretList" && key == "items")
	}
}

// AddNode adds the values of the Secrets at or below a node, which may be nil, those of
// fields that are named as credentials are, and the logins in URLs.
func (s *Set) AddNode(n *yaml.Node) {
	if n != nil {
		(&walker{visit: func(n *yaml.Node, as sort, _ []string) { s.addScalar(n.Value, as, 0) }}).walk(n, public, false)
	}
}

// addScalar reports whether it has found a secret.
func (s *Set) addScalar(text string, as sort, depth int) (found bool) {
	spans := logins(text)
	for _, at := range spans {
		if _, password, ok := strings.Cut(text[at[0]:at[1]], ":"); ok {
			s.Add(password)
		} else {
			s.Add(text[at[0]:at[1]])
		}
	}
	switch as {
	case public:
		return len(spans) > 0
	case embedded:
		if docs, ok := parse(text); ok && depth < maxEmbedding {
			w := walker{visit: func(n *yaml.Node, as sort, _ []string) { found = s.addScalar(n.Value, as, depth+1) || found }}
			for _, doc := range docs {
				w.walk(doc, public, false)
			}
		}
		return found || mentionsSecret(text)
	case encoded:
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			s.Add(string(decoded))
		}
	}
	s.Add(text)
	return true
}

// AddValue is [Set.AddNode] for decoded JSON.
func (s *Set) AddValue(v any) { s.AddNode(nodeOf(v)) }

func nodeOf(v any) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode}
	switch v := v.(type) {
	case nil:
	case map[string]any:
		n.Kind = yaml.MappingNode
		for key, value := range v {
			n.Content = append(n.Content, nodeOf(key), nodeOf(value))
		}
	case []any:
		n.Kind = yaml.SequenceNode
		for _, item := range v {
			n.Content = append(n.Content, nodeOf(item))
		}
	case float64:
		n.Value = strconv.FormatFloat(v, 'f', -1, 64)
	default:
		n.Value = fmt.Sprint(v)
	}
	return n
}

// HideNode returns a copy of a node with its scalars hidden.
func (s *Set) HideNode(n yaml.Node) yaml.Node {
	// In quotes, a short secret is found too.
	if quoted := `"` + n.Value + `"`; n.Kind == yaml.ScalarNode && s.Hide(quoted) != quoted {
		if n.Tag, n.Value = "!!str", s.Hide(n.Value); quoted == `"`+n.Value+`"` {
			n.Value = Mark
		}
	}
	n.Content = slices.Clone(n.Content)
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode || i%2 == 1 {
			n.Content[i] = new(s.HideNode(*child))
		}
	}
	return n
}

// Finds reports whether [Set.AddNode] would add anything. A Secret without data has nothing.
func Finds(n *yaml.Node) bool {
	var s Set
	s.AddNode(n)
	return !s.IsEmpty()
}

// HoldsSecret reports whether a Secret is at or below a node, which may be nil.
func HoldsSecret(n *yaml.Node) bool {
	found := false
	w := walker{visit: func(n *yaml.Node, as sort, _ []string) {
		found = found || as >= plain || as == embedded && mentionsSecret(n.Value)
	}}
	if n != nil {
		w.walk(n, public, false)
	}
	return found || w.sawSecret
}
