package kcl

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/weft/weft/gen/internal/check"
	"github.com/weft/weft/gen/internal/emit"
	"github.com/weft/weft/gen/internal/layout"
)

// keywords need a $ in front to serve as names.
var keywords = emit.Words(`True False None Undefined import as rule schema mixin protocol check for assert if elif else
	or and not in is lambda all any filter map type`)

// builtins are the names that printed code relies on, beside the keywords.
var builtins = emit.Words(`len str int float bool ` + layout.RuntimeName)

var naming = layout.Naming{
	Folder: folderName,
	Unit:   schemaName,
	// The server allows no underscore in a kind, so a nested name never meets
	// another kind's names, whichever kinds are added to the folder.
	Nested: func(unit, name string) string { return schemaName(unit + "_" + name) },
}

func folderName(name string) string {
	if name = layout.Identifier(name); keywords[name] {
		return name + "_"
	}
	return name
}

// schemaName avoids the endings by which KCL knows a protocol or a mixin.
func schemaName(name string) string {
	if keywords[name] || strings.HasSuffix(name, "Protocol") || strings.HasSuffix(name, "Mixin") {
		return name + "_"
	}
	return name
}

// identifier returns a field's name as code can refer to it, if it can.
func identifier(name string) (string, bool) {
	switch {
	case !emit.IsIdentifier(name) || name == "_":
		return "", false
	case keywords[name]:
		return "$" + name, true
	default:
		return name, true
	}
}

// attributeName returns a field's name as a schema declares it, if one can.
// A leading underscore is quoted to mark the field as data, not as private.
func attributeName(name string) (string, bool) {
	if id, ok := identifier(name); ok && name[0] != '_' {
		return id, true
	}
	if strings.Contains(name, "${") {
		// Even an escaped ${ makes a string an expression, which cannot be a name.
		return `r"` + name + `"`, !strings.ContainsAny(name, `"\`) && !strings.ContainsFunc(name, needsEscape)
	}
	// KCL takes an attribute without a name for the schema's index signature.
	return quote(name), name != ""
}

func needsEscape(r rune) bool { return !unicode.IsPrint(r) }

var placeholder = regexp.MustCompile(`\$\{\w+\}`)

func quote(text string) string {
	// KCL looks for the end of ${ even after a backslash, and fails if there is none.
	plainPlaceholders := !strings.Contains(placeholder.ReplaceAllString(text, " "), "${")
	var b strings.Builder
	b.WriteByte('"')
	for i, r := range text {
		switch {
		case r == '$' && strings.HasPrefix(text[i:], "${") && !plainPlaceholders:
			b.WriteString(`\u0024`)
		case r == '"' || r == '\\', r == '$' && strings.HasPrefix(text[i:], "${"):
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\t':
			b.WriteString(`\t`)
		case !needsEscape(r):
			b.WriteRune(r)
		case r <= 0xFFFF:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// docText keeps a line from ending the raw docstring that it stands in.
func docText(line string) string {
	return strings.ReplaceAll(line, `"""`, `\"\"\"`)
}

// tomlString relies on TOML reading every escape that JSON writes.
func tomlString(text string) string { return check.JSON(text) }
