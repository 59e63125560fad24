package kcl

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/gen/internal/emit"
	"github.com/weft/weft/gen/internal/layout"
)

// This file keeps the runtime module clear of two faults in how KCL 0.12 looks
// up names while a schema is being checked.

var (
	parameters = regexp.MustCompile(`(\w+): `)
	// Comments, strings and selectors are matched only to be passed over.
	tokens = regexp.MustCompile(`#.*|"(?:[^"\\]|\\.)*"|\.?\w+\(?`)
)

// parameterPrefix makes a name that no schema will have. KCL may skip the
// checks of a field that does begin with it.
const parameterPrefix = "_weft_"

// disguiseParameters renames the parameters of a lambda. Once a lambda of
// another module has been called, an attribute named like one of its parameters
// reads as Undefined, in the caller's schema and in the user's schemas around it.
func disguiseParameters(declaration string) string {
	_, signature, _ := strings.Cut(declaration, " = lambda")
	signature, _, _ = strings.Cut(signature, "->")
	names := emit.Names{}
	for _, found := range parameters.FindAllStringSubmatch(signature, -1) {
		names[found[1]] = true
	}
	return tokens.ReplaceAllStringFunc(declaration, func(token string) string {
		if names[token] {
			return parameterPrefix + token
		}
		return token
	})
}

// calledBuiltins are the functions of KCL's own that helpers may call.
const calledBuiltins = "abs bool float int isunique len max min ord pow range round sorted str sum typeof zip"

// hidingNames returns the names that could hide a function from the helpers. An
// object that keeps unknown fields can hold one of any name.
func hidingNames(units ...*layout.Unit) emit.Names {
	names := emit.FieldsAndTypes(units...)
	for _, unit := range units {
		if slices.ContainsFunc(unit.Objects(), func(o *layout.Object) bool { return o.Open }) {
			maps.Copy(names, emit.Words(calledBuiltins))
			break
		}
	}
	return names
}

// shield calls functions by another name where a field has theirs. Inside a
// lambda, KCL looks for a global name in the schema being checked first, even
// across modules, so a field named len or range would break the helpers.
func shield(body string, fields emit.Names) string {
	aliases := map[string]string{}
	var declarations strings.Builder
	body = tokens.ReplaceAllStringFunc(body, func(token string) string {
		name, isCall := strings.CutSuffix(token, "(")
		if !isCall || !fields[name] || !emit.IsIdentifier(name) {
			return token
		}
		if aliases[name] == "" {
			aliases[name] = fields.Claim(name+"_", nil)
			declarations.WriteString("\n" + aliases[name] + " = " + name)
		}
		return aliases[name] + "("
	})
	if len(aliases) == 0 {
		return body
	}
	return body + "\n\n# A field of this package could hide each of these names." + declarations.String()
}
