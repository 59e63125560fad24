package document

// Differ reports whether two values differ to the server, which minds neither the order of
// keys nor the point in 1.0, and the way to the first that does. The last step may lead nowhere in one of them.
func Differ(a, b *Node) (Route, bool) {
	if a.Type() != b.Type() || (a == nil) != (b == nil) || a.Type() < Array && a.Value() != b.Value() {
		return nil, true
	}
	if a.Type() == Object && a.packed() != nil && b.packed() != nil && a.packed().digest == b.packed().digest {
		return nil, false
	}
	for step, c := range a.Steps() {
		if rest, differ := Differ(c, b.Follow(Route{step})); differ {
			return append(Route{step}, rest...), true
		}
	}
	for _, c := range b.Fields() {
		if a.Get(c.key) == nil {
			return Route{}.Field(c.key), true
		}
	}
	return nil, len(a.Children()) != len(b.Children())
}

// Equal reports whether two values are the same to the server.
func Equal(a, b *Node) bool {
	_, differ := Differ(a, b)
	return !differ
}
