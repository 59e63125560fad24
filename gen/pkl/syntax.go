package pkl

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/gen/internal/emit"
	"github.com/weft/weft/gen/internal/layout"
)

// keywords need backticks to serve as names. Some are only reserved.
var keywords = emit.Words(`_ abstract amends as case class const delete else extends external false fixed for function hidden
	if import in is let local module new nothing null open out outer override protected read record super switch this
	throw trace true typealias unknown vararg when`)

// baseTypes are the types of pkl:base that a class of ours must not hide.
var baseTypes = emit.Words(`Any Boolean DataSize Deprecated Dynamic Float Int Int32 List Listing Map Mapping Module ModuleInfo Null
	Number Object Regex Set String Typed Undefined ` + baseModule)

var naming = layout.Naming{
	Folder: func(name string) string {
		// Dashes stay, as in the official k8s package.
		parts := strings.Split(name, "-")
		for i, part := range parts {
			parts[i] = strings.TrimPrefix(layout.Identifier("a"+part), "a")
		}
		if name == "" {
			return "core"
		}
		return strings.Join(parts, "-")
	},
	Unit: func(name string) string { return name },
	Nested: func(_, name string) string {
		if baseTypes[name] {
			return name + "Value"
		}
		return name
	},
}

func identifier(name string) string {
	if emit.IsIdentifier(name) && !keywords[name] {
		return name
	}
	return "`" + name + "`"
}

// propertyName returns the property that stands for a field. It is the field's
// own name, unless Pkl has no way to write that or the module needs it.
func propertyName(f *layout.Field) string {
	if canBeProperty(f.Owner, f.Name) {
		return f.Name
	}
	// Two fields can want the same other name. The first has it.
	taken := emit.Names{}
	var name string
	for _, other := range f.Owner.Fields[:slices.Index(f.Owner.Fields, f)+1] {
		if name = other.Name; canBeProperty(f.Owner, name) {
			continue
		}
		if !isWritable(name) {
			name = strings.ReplaceAll(url.PathEscape(name), "%", "_")
		}
		for taken[name] || !canBeProperty(f.Owner, name) || f.Owner.Field(name) != nil {
			name += "_"
		}
		taken[name] = true
	}
	return name
}

func isWritable(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r == '`' || !unicode.IsPrint(r) })
}

func canBeProperty(of *layout.Object, name string) bool {
	switch {
	case name == "" || !isWritable(name):
		return false
	case of.Unit.IsValues:
		return name != undeclaredProperty && name != "Values" && !baseTypes[name]
	default:
		return !of.IsRoot() || name != "output" && !baseTypes[name] && (name != undeclaredProperty || !of.Open)
	}
}

func quote(text string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case unicode.IsPrint(r):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, `\u{%x}`, r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// quotePattern spares the reader doubled backslashes. A printed pattern holds no quote.
func quotePattern(pattern string) string {
	if !strings.Contains(pattern, `\`) {
		return quote(pattern)
	}
	pounds := "#"
	for strings.Contains(pattern, `\`+pounds) {
		pounds += "#"
	}
	return pounds + `"` + pattern + `"` + pounds
}
