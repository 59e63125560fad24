// Package literal writes objects as a person would write them against Weft's
// types, in KCL and in Pkl. It has its own quoting, so that it shares no
// mistake with the generators.
//
// A literal leaves out the object's apiVersion and kind, which its type supplies.
package literal

import (
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/weft/weft/e2e/internal/object"
)

const indent = "  "

// Fields returns what a literal holds of obj: all but apiVersion and kind.
func Fields(obj object.Map) object.Map {
	fields := maps.Clone(obj)
	delete(fields, "apiVersion")
	delete(fields, "kind")
	return fields
}

// KCL returns obj as a plain nested literal. After the name of a schema it
// makes an instance, and alone it is a dict.
func KCL(obj object.Map) string { return KCLValue(Fields(obj)) }

// KCLValue returns any value as a literal.
func KCLValue(v object.Value) string {
	var lines []string
	switch v := v.(type) {
	case nil:
		return "None"
	case bool:
		if v {
			return "True"
		}
		return "False"
	case int64:
		if v == math.MinInt64 {
			// The minus is an operator, and the digits alone do not fit.
			return "(-9223372036854775807 - 1)"
		}
	case string:
		return strings.ReplaceAll(quote(v, `\u%04x`), "${", `\u0024{`)
	case object.List:
		for _, item := range v {
			// Without commas, an item that starts with - or [ would continue the last.
			lines = append(lines, KCLValue(item)+",")
		}
		return block("[", lines, "]")
	case object.Map:
		for _, key := range object.Keys(v) {
			lines = append(lines, KCLValue(key)+" = "+KCLValue(v[key]))
		}
		return block("{", lines, "}")
	}
	return number(v)
}

// number writes an int64 or a float64 in the way that both languages share.
func number(v object.Value) string {
	f, ok := v.(float64)
	if !ok {
		return fmt.Sprint(v)
	}
	digits, exponent, found := strings.Cut(strconv.FormatFloat(f, 'g', -1, 64), "e")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if found {
		digits += "e" + exponent
	}
	return digits
}

// quote returns text in double quotes. It writes a control character with the
// given format.
func quote(text, controlFormat string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			b.WriteString(`\` + string(c))
		case c == '\n':
			b.WriteString(`\n`)
		case unicode.IsControl(c):
			fmt.Fprintf(&b, controlFormat, c)
		default:
			b.WriteRune(c)
		}
	}
	b.WriteByte('"')
	return b.String()
}

func block(open string, members []string, end string) string {
	if len(members) == 0 {
		return open + end
	}
	body := strings.ReplaceAll(strings.Join(members, "\n"), "\n", "\n"+indent)
	return open + "\n" + indent + body + "\n" + end
}
