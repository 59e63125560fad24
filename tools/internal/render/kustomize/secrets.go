package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/conceal"
)

// cuts take out what kustomize and its parsers copy from their input: whole resources, patches and
// lists of literals. Any may hold a Secret, and input that does not parse tells no [conceal.Set] so.
// Each is a pattern and what replaces it.
var cuts = [][2]string{
	// kustomize tries each resource as a file and then as a folder, and reports both failures.
	{`accumulation err='accumulating resources from '[^']*': [^\n]*? must resolve to a file': `, ""},
	{`accumulation err='(.*)': must build at directory: .*`, "$1"},
	{`accumulating resources: |merging from generator &\{[^}]*\}: `, ""},

	{"(trouble configuring builtin \\w+) with config: `\n.*\n`: ", "$1: "},
	{`(can't be set at the same time|must specify one of patch and path|must specify a target for patch|patch appears to be empty)\b.*`, "$1"},
	{`(?::| from)? \[patch: ".*`, ""},
	{`(Transformer: )decoding .*: ([^:]*)$`, "$1$2"},
	{`(Transformer: )evalsymlink failure on .*`, "${1}a patch is neither a file nor a resource"},
	{`literal sources \[.*`, "each literal must be KEY=VALUE"},
	{`line \[[\d ]*\] has invalid utf8 bytes.*`, "a line is not UTF-8"},
	{"illegally repeats the key `.*", "repeats a key"},
	{`(missing kind|missing metadata\.name|empty item at \S*) in object .*`, "$1"},
	{`(cannot be found) in (?:roleRef )?\S*\n.*`, "$1"},
	{`(is out of bounds) for value .*`, "$1"},
	{`: node contents:\n.*| for the following resource:\n.*|\s*\*\*\*\* Too many possible referral targets.*`, ""},
	{`(validator shouldn't modify the resource map|invalid document separator|invalid map key|is not a string|unsupported map key)(?::| of type).*`, "$1"},
	{`(unknown anchor|anchor) '[^\n]*' (referenced|value contains itself)`, "$1 $2"},
	{"(cannot (?:decode|unmarshal) !!\\w+) `.*` (as a|into) ", "$1 $2 "},
}

// withoutInput returns an error of kustomize's with what it has copied taken out.
func withoutInput(err error) error {
	text := err.Error()
	// The error of a component is quoted, once more for each that it is in.
	for {
		before, quoted, _ := strings.Cut(text, "accumulating components: accumulateDirectory: ")
		inner, err := strconv.Unquote(quoted)
		if err != nil {
			break
		}
		text = before + inner
	}
	const conflict = "produces ID conflict"
	if before, resources, ok := strings.Cut(text, conflict+": ["); ok {
		var first struct {
			Kind     string
			Metadata struct{ Name string }
		}
		_ = json.NewDecoder(strings.NewReader(resources)).Decode(&first) // The message does without the name.
		text = fmt.Sprintf("%s%s: %s %s", before, conflict, first.Kind, first.Metadata.Name)
	}
	for _, cut := range cuts {
		text = regexp.MustCompile("(?s)"+cut[0]).ReplaceAllString(text, cut[1])
	}
	return errors.New(text)
}

// secrets returns the values of the build's Secrets, for the messages that no cut foresees.
func (p *plan) secrets() *conceal.Set {
	set := &conceal.Set{}
	set.Add(p.generated...)
	for _, doc := range p.documents {
		set.AddValue(doc.Value())
	}
	return set
}
