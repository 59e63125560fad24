package augment

import (
	"maps"
	"regexp"
	"slices"

	"github.com/weft/weft/schemas"
)

// A Syntax names a form of string that Kubernetes demands in many places.
type Syntax string

// Syntaxes says what a string of each syntax must be.
var Syntaxes = map[Syntax]string{
	"dnsLabel":     "a DNS label (up to 63 of a-z, 0-9 and inner '-')",
	"dnsSubdomain": "a DNS subdomain (up to 253 of a-z, 0-9, and inner '-' and '.')",
	"dnsPrefix":    "a DNS subdomain (up to 253 of a-z, 0-9, '-' and inner '.'), or the start of one",
	"host":         "a DNS subdomain (up to 253 of a-z, 0-9, and inner '-' and '.'), after an optional '*.'",
	"labelKey":     "a name of up to 63 letters, digits and inner '-', '_' or '.', after an optional DNS prefix and '/'",
	"labelValue":   "a label's value (up to 63 letters, digits and inner '-', '_' or '.')",
	"portName":     "a port's name (up to 15 of a-z, 0-9 and single inner '-', with a letter)",
	"configKey":    "a file name (up to 253 letters, digits, '-', '_' or '.'; not '.', and no '..' at the start)",
	"envName":      "a variable's name (printable ASCII without '=')",
	"headerName":   "an HTTP header's name (letters, digits and '-')",
	"resourceName": "cpu, memory, ephemeral-storage, hugepages-SIZE or DOMAIN/NAME",
	"percentage":   "a percentage, such as 25%",
	"share":        "a percentage from 0% to 100%",
	"schedule":     "a cron schedule (five fields, or a word such as @daily)",
	"ip":           "an IP address",
	"cidr":         "an IP address and a prefix length, such as 10.0.0.0/8",
	"absolutePath": "a path that begins with '/'",
	"directPath":   "a path without a '..' step",
	"relativePath": "a relative path without a '..' step",
	"filePath":     "a relative path without a '..' step, and no '..' at the start",
}

// The keys of a rule: those that apply to strings, and the others.
var (
	stringRuleKeys = []string{"syntax", "pattern", "minLength", "maxLength", "enum", "orEmpty"}
	otherRuleKeys  = []string{"minimum", "maximum", "maxItems", "keys"}
)

// value reads a rule that may have the known keys. A word is short for a syntax.
func (r *reader) value(at string, v any, known ...string) *Value {
	k, before := &schemas.Schema{}, r.faults
	rule := &Value{Origin: r.origin, Keywords: k}
	if _, short := v.(string); short {
		rule.Syntax = r.syntax(at, v)
		return rule
	}
	object := r.object(at, v, known...)
	for _, key := range known {
		v, given := object[key]
		if !given {
			continue
		}
		switch at := at + "." + key; key {
		case "syntax":
			rule.Syntax = r.syntax(at, v)
		case "pattern":
			k.Pattern = r.word(at, v)
			if _, err := regexp.Compile(k.Pattern); err != nil {
				r.fail(at, "%v", err)
			}
		case "minLength":
			k.MinLength = r.count(at, v)
		case "maxLength":
			k.MaxLength = r.count(at, v)
		case "enum":
			for _, word := range r.words(at, v) {
				k.Enum = append(k.Enum, word)
			}
		case "orEmpty":
			if rule.OrEmpty = v == true; !rule.OrEmpty && v != false {
				r.fail(at, "must be true or false")
			}
		case "minimum":
			k.Minimum = r.number(at, v)
		case "maximum":
			k.Maximum = r.number(at, v)
		case "maxItems":
			k.MaxItems = r.count(at, v)
		case "keys":
			rule.Keys = r.value(at, v, stringRuleKeys...)
		}
	}
	switch {
	case r.faults > before:
	case !rule.IsForStrings() && !rule.isForNumbers() && k.MaxItems == nil && rule.Keys == nil:
		r.fail(at, "demands nothing of the value")
	case k.Minimum != nil && k.Maximum != nil && *k.Minimum > *k.Maximum, k.MinLength != nil && k.MaxLength != nil && *k.MinLength > *k.MaxLength:
		r.fail(at, "has a lower limit above its upper one")
	}
	return rule
}

func (r *reader) syntax(at string, v any) Syntax {
	if name, _ := v.(string); Syntaxes[Syntax(name)] != "" {
		return Syntax(name)
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(Syntaxes)) {
		names = append(names, string(name))
	}
	return Syntax(r.choice(at, v, names...))
}

func (r *reader) count(at string, v any) *int64 {
	n, ok := v.(int64)
	if !ok || n < 0 {
		r.fail(at, "must be a whole number that is not negative")
	}
	return &n
}

func (r *reader) number(at string, v any) *float64 {
	if n, whole := v.(int64); whole {
		return new(float64(n))
	}
	n, ok := v.(float64)
	if !ok {
		r.fail(at, "must be a number")
	}
	return &n
}
