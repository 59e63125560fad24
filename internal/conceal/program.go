package conceal

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/weft/weft/internal/lazy"
)

// A Program is what can be known of a run that has failed, or is not over, and so has no objects to look at.
//
// Its secrets are found from the source. They are what it writes in a Secret's data or
// under a credential's name, and all that those expressions refer to: variables, fields,
// parameters and what is read from outside. Names are followed without regard to scope,
// which may hide too much, but never needs the program to compile.
type Program struct {
	Pkl bool
	// Sources has the text of each of the user's own files, and of the libraries that [MayMakeSecret], by any name.
	Sources map[string]string
	// Given has the arguments and the inputs, by name, and in Pkl all else that was read, by URI.
	Given map[string]string
	// Read, if set, returns what a function of KCL's file module gives, or "".
	Read func(function, argument string) string
}

// Secrets are those of a program.
type Secrets struct {
	*Set
	files map[string][]*token
}

// Secrets finds them, in time that is linear in the size of the program.
func (p Program) Secrets() Secrets {
	f := &flow{Program: p, set: &Set{}, values: map[string][][]*token{}, amended: map[string][][]*token{}, data: map[string][]*yaml.Node{}, followed: map[string]bool{}}
	for name, text := range p.Given {
		f.give(readName(name), text)
	}
	files := map[string][]*token{}
	for name, text := range p.Sources {
		files[name] = (&lexer{src: text, pkl: p.Pkl}).tokens()
		f.declare(files[name], "", false)
	}
	for name, data := range f.amended {
		if slices.ContainsFunc(slices.Concat(f.values[name]...), func(t *token) bool { return t.makesSecret }) {
			f.pending = append(f.pending, data...)
		}
	}
	for len(f.pending) > 0 {
		next := f.pending[len(f.pending)-1]
		f.pending = f.pending[:len(f.pending)-1]
		f.taint(next)
	}
	return Secrets{f.set, files}
}

// MayMakeSecret reports whether a library's file belongs among a program's sources, as it may put what it is given in a Secret.
func MayMakeSecret(source string) bool {
	header, _, _ := strings.Cut(source, "\n")
	return !strings.Contains(header, "DO NOT EDIT") && strings.Contains(source, "Secret") && secretField().MatchString(source)
}

var secretField = lazy.Regexp(`(?:\bdata|stringData)\s*[={.]`)

// HasSecrets reports whether a secret is written out in the program, or given to it.
func (p Program) HasSecrets() bool { return len(p.Secrets().values) > 0 }

// Covers reports whether an offset in a source is in an expression whose value is secret.
func (s Secrets) Covers(source string, offset int) bool {
	for tokens := s.files[source]; ; {
		i := slices.IndexFunc(tokens, func(t *token) bool { return t.start <= offset && offset < t.end })
		if i < 0 || tokens[i].secret {
			return i >= 0
		}
		tokens = tokens[i].inner
	}
}

// A flow follows secrets back to where they come from.
type flow struct {
	Program
	set *Set
	// values has the expressions that a name is given anywhere, and data what has that name in the inputs.
	values map[string][][]*token
	data   map[string][]*yaml.Node
	// amended has the data that is added to the object of a name, which may turn out to be a Secret.
	amended  map[string][][]*token
	followed map[string]bool
	pending  [][]*token
}

// readName returns the last part of a URI, by which a read is matched with what it gave.
func readName(uri string) string { return uri[strings.LastIndexAny(uri, ":/")+1:] }

func (f *flow) give(name, text string) {
	if IsCredential(name) || strings.EqualFold(name, "secret") {
		f.set.Add(text)
	}
	f.set.addScalar(text, public, 0)
	var index func(n *yaml.Node)
	index = func(n *yaml.Node) {
		for i, child := range n.Content {
			if index(child); n.Kind == yaml.MappingNode && i%2 == 1 {
				f.data[n.Content[i-1].Value] = append(f.data[n.Content[i-1].Value], child)
			}
		}
	}
	docs, _ := parse(text) // Most arguments are plain text.
	for _, doc := range docs {
		f.set.AddNode(doc)
		index(doc)
	}
	f.data[name] = append(append(f.data[name], docs...), nodeOf(text))
}

func at(tokens []*token, i int) *token {
	if i < 0 || i >= len(tokens) {
		return &token{}
	}
	return tokens[i]
}

// keyOf returns what a token names, as in a, "a" and ["a"].
func keyOf(t *token) string {
	if t.kind == '[' && len(t.inner) == 1 {
		t = t.inner[0]
	} else if t.kind == nameToken {
		return t.text
	}
	return t.constant()
}

// ends returns for each token where its statement ends, and where the next = in that is.
func ends(tokens []*token) (end, equals []int) {
	end, equals = make([]int, len(tokens)+1), make([]int, len(tokens)+1)
	end[len(tokens)] = len(tokens)
	for i, t := range slices.Backward(tokens) {
		before, after := at(tokens, i-1), at(tokens, i+1)
		continues := strings.IndexByte("=+?\\", before.kind) >= 0 || strings.IndexByte(".+?|", after.kind) >= 0 ||
			before.text == "else" || after.text == "else" || at(tokens, i-2).text == "if" || at(tokens, i-2).text == "let"
		switch end[i], equals[i] = end[i+1], equals[i+1]; {
		case t.kind == ',' || t.kind == ';' || t.kind == '\n' && !continues:
			end[i], equals[i] = i, 0
		case t.kind == '=':
			equals[i] = i
		}
	}
	return end, equals
}

// declare records what names are given in the body of owner, and which of that is secret.
// It reports whether the body is that of a Secret.
func (f *flow) declare(tokens []*token, owner string, inConfigMap bool) bool {
	var (
		end, equals           = ends(tokens)
		isSecret              = strings.HasSuffix(strings.ToLower(owner), "secret")
		isCredential, hasKind bool
		data, value           [][]*token
		// path has the keys of a.b.c = so far, and last the latest name, which may be that of a type.
		path      []string
		key, last string
		typeEnd   int
	)
	for i, t := range tokens {
		name, next := keyOf(t), at(tokens, i+1)
		if before := at(tokens, i-1); before.kind != '.' && (t.kind != '[' || before.kind != nameToken) && t.kind != '.' {
			path = path[:0]
		}
		if name != "" {
			path = append(path, name)
		}
		var given []*token
		switch {
		case name == "", name == "new" && f.Pkl, name == "else" && next.kind == '{', i < typeEnd:
		case next.kind == '=', next.kind == ':' && equals[i+1] == 0 && !f.Pkl:
			given = tokens[i+2 : end[i+1]]
		case next.kind == ':' && equals[i+1] > 0:
			// A type follows, unless this is the end of a condition.
			if given = tokens[equals[i+1]+1 : end[i+1]]; name != "else" && strings.IndexByte("\x00\n,;", at(tokens, i-1).kind) >= 0 {
				typeEnd = equals[i+1]
			}
		case next.kind == '{' && f.Pkl:
			given = tokens[i+1 : i+2]
		case name == "in":
			for j := i - 1; j >= max(0, i-3); j -= 2 { // The variables of a loop.
				f.values[tokens[j].text] = append(f.values[tokens[j].text], tokens[i+1:end[i]])
			}
		case name == "amends" || name == "extends":
			isSecret = isSecret || strings.HasSuffix(keyOf(next), "Secret.pkl")
		case name == "lambda":
			f.parameters(key, tokens[i+1:min(len(tokens), i+maxParameters)])
		case next.kind == '(' && at(tokens, i-1).text == "function":
			f.parameters(name, next.inner)
			f.values[name] = append(f.values[name], tokens[max(i+2, equals[i+1]):end[i+1]])
		case next.kind == '(':
			f.arguments(name, next.inner)
		}
		if len(given) > 0 {
			key = name
			for _, part := range path {
				f.values[part] = append(f.values[part], given)
			}
			isObject := slices.ContainsFunc(given[:min(len(given), maxParameters)], func(t *token) bool { return t.kind == '{' })
			switch text := given[0].constant(); {
			case slices.ContainsFunc(path, func(part string) bool { return strings.EqualFold(part, "stringData") }),
				slices.Contains(path, "connectionDetails"), name == "literals" && !inConfigMap, IsCredential(name) && !isObject:
				f.pending = append(f.pending, given)
			case path[0] == "data":
				data = append(data, given)
			case len(path) > 1 && path[1] == "data":
				f.amended[path[0]] = append(f.amended[path[0]], given)
			case name == "value":
				value = append(value, given)
			case name == "kind":
				hasKind, isSecret = true, isSecret || text == "Secret" || text == "CompositeConnectionDetails"
			case name == "name":
				isCredential = isCredential || IsCredential(text)
			case name == "path": // Of a JSON patch.
				isCredential = isCredential || strings.HasPrefix(text, "/stringData") || strings.HasPrefix(text, "/data/")
			}
		}
		f.read(readerAt(tokens, i), keyOf(at(t.inner, 0)))
		switch {
		case t.kind == nameToken && t.text != "new":
			last = t.text
		case t.kind == '\n' || t.kind == ',':
			last = ""
		case t.kind == stringToken:
			for _, part := range t.inner {
				if f.set.AddValue(part.text); part.inner != nil {
					f.declare(part.inner, "", inConfigMap)
				}
			}
		case len(t.inner) > 0, t.kind == '{':
			t.makesSecret = f.declare(t.inner, cmp.Or(last, owner), inConfigMap || strings.Contains(strings.ToLower(key+last), "configmap"))
			if t.kind == '(' { // As in (base) { ... }.
				last = t.inner[len(t.inner)-1].text
			}
		}
	}
	if isSecret {
		f.pending = append(f.pending, data...)
	} else if owner != "" && !hasKind {
		f.amended[owner] = append(f.amended[owner], data...)
	}
	if isCredential {
		f.pending = append(f.pending, value...)
	}
	return isSecret
}

// read takes in a file or a variable of the environment, which may hold a Secret wherever it goes.
func (f *flow) read(function, name string) {
	if f.Read != nil && function != "" && function != "option" && !f.followed[function+" "+name] {
		f.followed[function+" "+name] = true
		f.give(readName(name), f.Read(function, name))
	}
}

// maxParameters is how many tokens of a lambda's head, or of an object's type, are looked at.
const maxParameters = 200

// slot names the argument that a function takes at a position.
func slot(function string, position int) string { return function + "#" + strconv.Itoa(position) }

func (f *flow) parameters(function string, tokens []*token) {
	position, isFirst := 0, true
	for _, t := range tokens {
		switch {
		case t.kind == '{' && at(t.inner, 1).kind != ':':
			return
		case t.kind == ',':
			position, isFirst = position+1, true
		case t.kind == nameToken && isFirst:
			passed := []*token{{kind: nameToken, text: slot(function, position)}}
			if f.values[t.text], isFirst = append(f.values[t.text], passed), false; IsCredential(t.text) {
				f.pending = append(f.pending, passed)
			}
		}
	}
}

func (f *flow) arguments(function string, tokens []*token) {
	for position := 0; len(tokens) > 0; position++ {
		n := slices.IndexFunc(tokens, func(t *token) bool { return t.kind == ',' })
		if n < 0 {
			n = len(tokens)
		}
		f.values[slot(function, position)] = append(f.values[slot(function, position)], tokens[:n])
		tokens = tokens[min(n+1, len(tokens)):]
	}
}

// taint takes an expression for secret.
func (f *flow) taint(tokens []*token) {
	// Of a.b.c, only the last name that has a value is followed, so that a's other fields stay public.
	chain := ""
	link := func(name string) {
		if f.values[name] != nil || f.data[name] != nil {
			chain = name
		}
	}
	for i, t := range tokens {
		if t.secret { // So is the rest of its statement.
			break
		}
		t.secret = true
		before, next := at(tokens, i-1), at(tokens, i+1)
		selects := t.kind == '[' && strings.IndexByte("a([?", before.kind) >= 0 && before.end == t.start
		if !selects && before.kind != '.' && strings.IndexByte(".(?!", t.kind) < 0 {
			f.follow(chain)
			chain = ""
		}
		isKey := next.kind == '=' || next.kind == ':' || next.kind == '{'
		switch {
		case readerAt(tokens, i) != "":
			if j := slices.IndexFunc(t.inner, func(t *token) bool { return t.text == "default" }); j >= 0 {
				f.pending = append(f.pending, t.inner[j:])
			}
			link(readName(keyOf(at(t.inner, 0))))
		case selects && keyOf(t) != "":
			link(keyOf(t))
		case t.kind == nameToken && !isKey:
			link(t.text)
		case isKey && keyOf(t) != "":
		case t.kind == numberToken, t.kind == stringToken && t.inner == nil:
			f.set.Add(t.text)
			if text, err := strconv.Unquote(`"` + t.text + `"`); err == nil {
				f.set.Add(text)
			}
		default:
			f.pending = append(f.pending, t.inner)
		}
	}
	f.follow(chain)
}

// readerAt returns the function that reads from outside, if the token is its arguments.
func readerAt(tokens []*token, i int) string {
	name := at(tokens, i-1)
	if name.kind == '?' {
		name = at(tokens, i-2)
	}
	if tokens[i].kind == '(' && slices.Contains([]string{"option", "read", "read_env"}, name.text) {
		return name.text
	}
	return ""
}

func (f *flow) follow(name string) {
	// What names an object is no secret, though a Secret may repeat it.
	if name == "" || name == "name" || name == "namespace" || f.followed[name] {
		return
	}
	f.followed[name], f.pending = true, append(f.pending, f.values[name]...)
	w := walker{visit: func(n *yaml.Node, _ sort, _ []string) { f.set.Add(n.Value) }}
	for _, n := range f.data[name] {
		w.walk(n, public, false)
	}
}
