// Package explain turns the API server's errors into problems that have a place
// in a document and say what to change.
package explain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/suggest"
)

// The schema validator gives these errors no field, but names one in the text.
var (
	junctorError = regexp.MustCompile(`(?s)^("(?:[^"\\]|\\.)*") (must (?:not )?validate .*)$`)
	rangeError   = regexp.MustCompile(`(?s)^Checked value (must be of type \w+(?: with format \w+| \(default format\))) in (.*)$`)
)

// Split returns the path that err is about, and its detail without that path.
func Split(err *field.Error) (path, detail string) {
	if err.Field != "<nil>" && err.Field != "" {
		return strings.TrimPrefix(err.Field, "."), strings.TrimPrefix(strings.TrimPrefix(err.Detail, "."), err.Field+" in body ")
	}
	if m := junctorError.FindStringSubmatch(err.Detail); m != nil {
		if path, err := strconv.Unquote(m[1]); err == nil {
			return strings.TrimPrefix(path, "."), m[2]
		}
	}
	if m := rangeError.FindStringSubmatch(err.Detail); m != nil {
		return strings.TrimPrefix(m[2], "."), strings.TrimSuffix(m[1], " (default format)")
	}
	return "", strings.TrimPrefix(err.Detail, " in body ")
}

// Error words one of the server's errors about the document at root. With
// secret, or about a field that is named as a credential is, the message quotes no value.
func Error(root *document.Node, err *field.Error, secret bool) diag.Diagnostic {
	path, detail := Split(err)
	found, rest := root.Locate(path)
	if rest != "" {
		found = nil
	}
	value := ""
	if !secret && !conceal.IsCredential(path) {
		value = show(err.BadValue)
	}
	var message, meant string
	switch err.Type {
	case field.ErrorTypeRequired:
		message = required(found, detail)
	case field.ErrorTypeTypeInvalid:
		message = wrongType(found, detail, value)
	case field.ErrorTypeNotSupported:
		message, meant = unsupported(found, detail, value)
	case field.ErrorTypeDuplicate:
		message = cmp.Or(detail, strings.TrimSpace(value+" is already in the list"))
	case field.ErrorTypeTooLong:
		// The server says bytes, though a schema's maxLength counts characters.
		if message = detail; found.Type() == document.String {
			message = strings.NewReplacer("may not be more than", "must be at most", "byte", "character").Replace(detail)
		}
	case field.ErrorTypeTooMany:
		message = detail + got(value)
	case field.ErrorTypeInvalid, field.ErrorTypeTooShort, field.ErrorTypeTooFew:
		// Where the validator has no value to give, it gives an empty string.
		if err.BadValue == "" {
			value = ""
		}
		message = cmp.Or(detail, "is invalid") + got(value)
	default:
		message = cmp.Or(detail, strings.ToLower(err.Type.String()))
	}
	if after, ok := strings.CutPrefix(message, "should "); ok {
		message = "must " + strings.Replace(after, " chars long", " characters", 1)
	}
	p := root.ProblemAt(path, cmp.Or(codes[err.Type], diag.InvalidValue), "%s", FirstLine(message))
	p.Fix = diag.ValueFix(found.Text(), meant)
	if short := shorten(p.Message); short != p.Message {
		p.Message, p.Full = short, p.Message
	}
	return p
}

var codes = map[field.ErrorType]diag.Code{
	field.ErrorTypeRequired: diag.Required, field.ErrorTypeTypeInvalid: diag.WrongType, field.ErrorTypeDuplicate: diag.DuplicateItem,
}

// The server's examples and words say what its own patterns do. Of a schema's pattern or a list of values, the start will do.
var (
	ownPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`,? +regex used for validation is '[^']*'`) })
	longPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(must match '.{80}).{4,}?('(?: \(got ".*)?)$`) })
	longList    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^(must be one of (?:"(?:[^"\\]|\\.)*", ){12})(?:"(?:[^"\\]|\\.)*", )+"(?:[^"\\]|\\.)*"`)
	})
)

func shorten(message string) string {
	message = strings.ReplaceAll(ownPattern().ReplaceAllString(message, ""), "',  or '", "', or '")
	return longList().ReplaceAllString(longPattern().ReplaceAllString(message, "$1...$2"), "$1...")
}

// FirstLine drops the excerpts that follow a CEL compiler's error.
func FirstLine(message string) string {
	line, _, _ := strings.Cut(message, "\n | ")
	return line
}

func required(found *document.Node, detail string) string {
	if detail == "" && found != nil && found.Type() == document.Null {
		return "is required, and null counts as absent"
	}
	return cmp.Or(detail, "is required")
}

func unsupported(found *document.Node, detail, value string) (message, meant string) {
	list, ok := strings.CutPrefix(detail, "supported values: ")
	if !ok {
		return cmp.Or(detail, "is not supported"), ""
	}
	message = "must be one of " + list + got(value)
	if value == "" {
		return message, ""
	}
	var allowed []string
	for rest := list; ; {
		quoted, err := strconv.QuotedPrefix(rest)
		if err != nil {
			meant = suggest.Meant(found.Text(), allowed)
			return message + suggest.Offer(meant), meant
		}
		text, _ := strconv.Unquote(quoted)
		allowed, rest = append(allowed, text), strings.TrimPrefix(rest[len(quoted):], ", ")
	}
}

func got(value string) string {
	if value == "" {
		return ""
	}
	return " (got " + value + ")"
}

// show returns a scalar, or the keys of a list item, as a message may quote it.
func show(value any) string {
	const most = 60
	switch v := value.(type) {
	case string:
		v = new(conceal.Set).Hide(v)
		if runes := []rune(v); len(runes) > most {
			return strconv.Quote(string(runes[:most])) + "..."
		}
		return strconv.Quote(v)
	case bool, int, int32, int64, float64:
		return fmt.Sprint(v)
	case map[string]any:
		if text, err := json.Marshal(v); err == nil && len(text) <= 2*most {
			return string(text)
		}
	}
	return ""
}
