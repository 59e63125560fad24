package conceal

import (
	"bytes"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"
	"go.yaml.in/yaml/v3"

	"github.com/weft/weft/internal/lazy"
)

var (
	// structure matches what tells the reader of a diff where a change is.
	structure  = lazy.Regexp(`(?m)^(?:@@ .*|[-+ ] *(?:- )?(?:(?:apiVersion|kind|name|namespace): [\w./-]+$|"?[\w./-]+"?:(?: |$)))`)
	assignment = lazy.Regexp(`^\s*(?:export )?["']?([\w.-]+)["']?\s*[=:]\s*`)
)

// A Change is a file before and after. Old and New may be empty, and may be the same.
type Change struct {
	// Name tells the format. From and To head the diff.
	Name, From, To string
	Old, New       []byte
}

// Diff returns a unified diff for each change, and nil for a file that is the same. It shows which
// secrets differ and none of them, nor their copies in other files, so it is no patch where it has a [Mark].
func Diff(changes []Change) [][]byte {
	var known Set
	diffs := make([][]byte, len(changes))
	for i, c := range changes {
		if bytes.Equal(c.Old, c.New) {
			if Holds(c.Name, c.New) {
				known.AddFile(c.Name, c.New)
			}
			continue
		}
		before, after := read(c.Name, c.Old), read(c.Name, c.New)
		before.find(&known, after)
		after.find(&known, before)
		if diffs[i] = diff.Diff(c.From, before.masked(after, "old"), c.To, after.masked(before, "new")); diffs[i] == nil {
			diffs[i] = []byte("diff " + c.From + " " + c.To + "\nThe files differ only in how secrets are written, or in comments beside them\n")
		}
	}
	for i, text := range diffs {
		if head, hunks, ok := bytes.Cut(text, []byte("\n@@ ")); ok {
			m := newMask("\n@@ " + string(hunks))
			known.indexed().findWhole(m)
			m.spare(structure())
			m.coverEvident()
			diffs[i] = append(slices.Clip(head), m.String()...)
		}
	}
	return diffs
}

// A version is one side of a change.
type version struct {
	name, text string
	// docs is nil unless the text is YAML or JSON.
	docs  []*yaml.Node
	holds bool
	// spans are the secrets in the order of the text, and values has each by its key.
	spans  []span
	values map[string]string
}

type span struct {
	from, to int
	key      string
}

func read(name string, data []byte) *version {
	v := &version{name: name, text: strings.TrimPrefix(string(data), "\ufeff"), holds: Holds(name, data), values: map[string]string{}}
	isText := func(doc *yaml.Node) bool { return doc.Kind == yaml.ScalarNode && doc.Value != "" }
	if docs, ok := parse(v.text); ok && !isEnvFile(name) && !slices.ContainsFunc(docs, isText) {
		v.docs = docs
	}
	return v
}

// find finds the secrets of a version. What a Secret was, or becomes, in the other is one too, however damaged.
func (v *version) find(known *Set, other *version) {
	if v.docs == nil {
		// A Secret that is damaged, and no longer wanted, has only its name to tell.
		v.findInLines(known, v.holds || other != nil && other.holds || strings.Contains(strings.ToLower(path.Base(v.name)), "secret"))
		return
	}
	kinds := map[string]bool{}
	if other != nil {
		for _, doc := range other.docs {
			kinds[textOf(doc, "kind")] = true
		}
	}
	keys := map[*yaml.Node]string{}
	for _, doc := range v.docs {
		kind, meta := textOf(doc, "kind"), field(doc, "metadata")
		w := walker{visit: func(n *yaml.Node, as sort, path []string) {
			if known.addFound(n.Value, as, path) {
				keys[n] = textOf(meta, "namespace") + "/" + textOf(meta, "name") + "/" + strings.Join(path, "/")
				v.values[keys[n]] += n.Value
			}
		}}
		w.walk(doc, public, kinds["Secret"] && !v.holds && !kinds[kind])
	}
	v.place(keys)
}

// place finds the text of scalars. The parser gives only where a node begins, so each is taken to reach the next.
func (v *version) place(keys map[*yaml.Node]string) {
	at, line, column, open := 0, 1, 1, false
	end := func() {
		if !open {
			return
		}
		last := &v.spans[len(v.spans)-1]
		gap := v.text[last.from:at]
		tail := len(strings.TrimRight(gap, " \t\r\n,]}-"))
		// The tail may begin with the last characters of the value.
		if i := strings.IndexAny(gap[tail:], "\r\n"); i >= 0 {
			tail += i
		} else if i := strings.LastIndexByte(gap, ','); i >= tail {
			tail = i
		} else {
			tail = len(gap)
		}
		last.to, open = last.from+tail, false
	}
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		from := at
		for at < len(v.text) && (line < n.Line || line == n.Line && column < n.Column) {
			r, size := utf8.DecodeRuneInString(v.text[at:])
			at, column = at+size, column+1
			if strings.ContainsRune("\n\u0085\u2028\u2029", r) || r == '\r' && !strings.HasPrefix(v.text[at:], "\n") {
				line, column = line+1, 1
			}
		}
		// A comment above the first of a Secret's keys may be a former value, as may those below.
		if len(n.Content) > 1 && n.Content[0].HeadComment != "" && keys[n.Content[1]] != "" && !open {
			if i := strings.IndexByte(v.text[from:at], '#'); i >= 0 {
				v.spans, open = append(v.spans, span{from: from + i + 1}), true
			}
		}
		end()
		if key, ok := keys[n]; ok {
			v.spans, open = append(v.spans, span{from: at, key: key}), true
		}
		for _, child := range n.Content {
			visit(child)
		}
	}
	for _, doc := range v.docs {
		visit(doc)
	}
	at = len(v.text)
	end()
}

// findInLines takes the values of credentials from text of an unknown form, or with all set every line.
func (v *version) findInLines(known *Set, all bool) {
	start, number := 0, 0
	for line := range strings.Lines(v.text) {
		from, to, key := 0, len(strings.TrimRight(line, "\r\n")), strconv.Itoa(number)
		// In a damaged manifest, or in base64, what looks like a name may be part of a value.
		found := assignment().FindStringSubmatch(line[:to])
		if found != nil && (!all || isEnvFile(v.name) && len(found[0]) < len(strings.TrimRight(line[:to], "="))) {
			from, key = len(found[0]), found[1]
		}
		if from < to && (all || IsCredential(key)) {
			v.spans, v.values[key] = append(v.spans, span{start + from, start + to, key}), v.values[key]+line[from:to]
			if IsCredential(key) {
				known.Add(strings.Trim(line[from:to], `"',;`))
			}
		}
		start, number = start+len(line), number+1
	}
}

// masked returns the text with a mark for each secret, which names the side if the other has another value.
func (v *version) masked(other *version, side string) []byte {
	var out []byte
	done := 0
	for _, s := range v.spans {
		mark := Mark
		if value, ok := other.values[s.key]; ok && value != v.values[s.key] {
			mark = strings.TrimSuffix(Mark, ")") + ", " + side + ")"
		}
		out, done = append(append(out, v.text[done:s.from]...), mark...), s.to
	}
	return append(out, v.text[done:]...)
}
