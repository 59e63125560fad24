package report

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/lazy"
	"github.com/weft/weft/internal/suggest"
)

// maxValue is how many characters of a value, a type or a pattern are shown.
const maxValue = 100

var (
	undefined  = lazy.Regexp("^Tried to read property `(.*)` but its value is undefined\\.$")
	constraint = lazy.Regexp("(?s)^Type constraint `(.*)` violated\\.\nValue: (.*)$")
	wrongType  = lazy.Regexp("(?s)^Expected value of type `(.*?)`, but got (?:type `(.*?)`|a different `(.*?)`|`(.*)`)\\.(?:\nValue: (.*))?$")
	unknown    = lazy.Regexp("^Cannot find property `(.*)` in (?:module|object of type) `(.*)`\\.$")
	qualifier  = lazy.Regexp(`"(?:[^"\\]|\\.)*"|(?:[\w.]+#|(?:\w+\.)+)`)
	bareName   = lazy.Regexp(`^(\w+)(?:$|[^\w(])`)
	lineBreak  = lazy.Regexp(`\s*\n\s*`)
	// An element's number is its place in the source, which a generator or a parent makes differ from its index.
	elementNumber = lazy.Regexp(`\[#\d+\]`)
	secretData    = lazy.Regexp(`Secret#(?:data|stringData)\b`)
	quoted        = lazy.Regexp(`"(?:[^"\\\n]|\\.)*"?`)
	anonymous     = lazy.Regexp(`\.?<[^<>]*>`)
)

// demands word the constraints that schemas give rise to.
var demands = []struct {
	form func() *regexp.Regexp
	text string
}{
	{lazy.Regexp(`^this >= (\S+)$`), "must be at least $1"},
	{lazy.Regexp(`^this <= (\S+)$`), "must be at most $1"},
	{lazy.Regexp(`^this > (\S+)$`), "must be more than $1"},
	{lazy.Regexp(`^this < (\S+)$`), "must be less than $1"},
	{lazy.Regexp(`^isBetween\(([^\s,]+), ([^\s,)]+)\)$`), "must be from $1 to $2"},
	{lazy.Regexp(`^(?:this != ""|!(?:this\.)?isEmpty)$`), "must not be empty"},
	{lazy.Regexp(`^(?:this\.)?length >= (\d+)$`), "must have a length of at least $1"},
	{lazy.Regexp(`^(?:this\.)?length <= (\d+)$`), "must have a length of at most $1"},
	{lazy.Regexp(`^(?:this\.)?(?:matches|contains)\( ?Regex\( ?(?:#+"([^"]*)"#+|"([^"\\]*)"),? ?\),? ?\)$`), "must match $1$2"},
	// Packages of earlier versions have this form.
	{lazy.Regexp(`^weft\.matches\( ?this, #+"([^"]*)"#+,? ?\)$`), "must match $1"},
}

func cut(s string) string {
	s = lineBreak().ReplaceAllString(s, " ")
	if runes := []rune(s); len(runes) > maxValue {
		return string(runes[:maxValue]) + "..."
	}
	return s
}

// shortType leaves the modules out of a type.
func shortType(t string) string {
	return qualifier().ReplaceAllStringFunc(t, func(s string) string {
		if s[0] == '"' {
			return s
		}
		return ""
	})
}

// path returns the place of a frame's member within its module.
func (f Frame) path() string {
	_, name, _ := strings.Cut(f.Member, "#")
	return strings.TrimPrefix(elementNumber().ReplaceAllString(anonymous().ReplaceAllString(name, ""), "[]"), ".")
}

// property returns the last name in the path.
func (f Frame) property() string {
	name := f.path()
	for strings.HasSuffix(name, "]") && strings.Contains(name, "[") {
		name = name[:strings.LastIndexByte(name, '[')]
	}
	return name[strings.LastIndexByte(name, '.')+1:]
}

// isMismatch reports whether a value was refused by a type, which is then the first frame.
func (r *Report) isMismatch() bool {
	return constraint().MatchString(r.Message) || wrongType().MatchString(r.Message)
}

// missing returns the required property that was not set, if that is the error.
func (r *Report) missing() (string, bool) {
	if found := undefined().FindStringSubmatch(r.Message); found != nil {
		return found[1], true
	}
	// A generated type gives a required object a null that can be amended. If the value's frame is that, none was set.
	if len(r.Frames) > 1 && strings.HasSuffix(r.Message, "but got `null`.") {
		if value := r.Frames[1]; !value.Place.Own && value.Member == r.Frames[0].Member {
			return value.property(), true
		}
	}
	return "", false
}

// Conceal takes the values out of a report that is about a secret, however the program has computed them.
func (r *Report) Conceal() {
	if !r.Value.Secret && !slices.ContainsFunc(r.Frames, func(f Frame) bool { return f.Place.Secret || secretData().MatchString(f.Member) }) {
		return
	}
	if fault, _, ok := strings.Cut(r.Message, "\nValue: "); ok {
		r.Message = fault + "\nValue: " + conceal.Mark
	} else if found := wrongType().FindStringSubmatchIndex(r.Message); found != nil && found[8] >= 0 && r.Message[found[8]:found[9]] != "null" {
		r.Message = r.Message[:found[8]] + conceal.Mark + r.Message[found[9]:]
	} else if found == nil {
		r.Message = quoted().ReplaceAllString(r.Message, conceal.Mark)
	}
}

// wording says what is wrong, in fewer words than pkl where the message is a known one.
func (r *Report) wording() string {
	if name, ok := r.missing(); ok {
		if strings.HasSuffix(r.Subject, name) {
			return "is required"
		}
		// The property is that of a class, or else of a module.
		module, _, _ := strings.Cut(r.Frames[0].Member, "#")
		if path := r.Frames[0].path(); path != name {
			return path + " is required"
		}
		return shortType(module) + "." + name + " is required"
	}
	if found := constraint().FindStringSubmatch(r.Message); found != nil {
		rule := lineBreak().ReplaceAllString(found[1], " ")
		for _, d := range demands {
			if d.form().MatchString(rule) {
				return cut(d.form().ReplaceAllString(rule, d.text)) + ", got " + cut(found[2])
			}
		}
		return "must satisfy `" + cut(rule) + "`, got " + cut(found[2])
	}
	// Two classes of one name differ in nothing that would be left.
	if found := wrongType().FindStringSubmatch(r.Message); found != nil && found[3] == "" {
		want, got := found[1], found[2]
		if shortType(want) != shortType(got) {
			want, got = shortType(want), shortType(got)
		}
		if strings.HasPrefix(want, `"`) && strings.Contains(want, `"|"`) {
			want = "one of " + strings.ReplaceAll(want, `"|"`, `", "`)
		}
		return "must be " + want + ", got " + strings.TrimSpace(got+" "+cut(found[4]+found[5]))
	}
	if found := unknown().FindStringSubmatch(r.Message); found != nil {
		return shortType(found[2]) + " has no property `" + found[1] + "`"
	}
	if name, ok := r.selfReference(); ok {
		return "`" + name + "` here means the property that it defines; for an outer one, write `module." + name + "` or rename that"
	}
	return r.Message
}

// selfReference returns the name of a property that overflows the stack by naming itself, as in replicas = replicas.
func (r *Report) selfReference() (string, bool) {
	if r.Message != "A stack overflow occurred." || len(r.Frames) == 0 {
		return "", false
	}
	f := r.Frames[0]
	name := bareName().FindStringSubmatch(string([]rune(f.Place.Source)[max(0, f.Place.Column-1):]))
	return f.property(), name != nil && name[1] == f.property()
}

// fix returns what a property or one of some literals was probably meant to be.
func (r *Report) fix() diag.Fix {
	if found := unknown().FindStringSubmatch(r.Message); found != nil {
		var offered []string
		for _, hint := range r.Hints {
			offered = append(offered, strings.Split(strings.ReplaceAll(hint, "`", ""), "\n")[1:]...)
		}
		if meant := suggest.Meant(found[1], offered); meant != "" {
			return diag.Fix{Old: found[1], New: meant}
		}
	}
	if found := wrongType().FindStringSubmatch(r.Message); found != nil && strings.HasPrefix(found[1], `"`) {
		typed := strings.Trim(found[4]+found[5], `"`)
		return diag.ValueFix(typed, suggest.Meant(typed, strings.Split(strings.Trim(found[1], `"`), `"|"`)))
	}
	return diag.Fix{}
}

// maxChoices is how many of the names that pkl offers are shown.
const maxChoices = 12

// hintLines puts a list of names on the line of its question.
func hintLines(hint string) []string {
	lines := strings.Split(hint, "\n")
	switch names := lines[1:]; {
	case strings.HasPrefix(hint, "This value was converted during rendering"):
		return nil // By the engine's own converter, as a rule.
	case len(names) > 0 && strings.HasPrefix(hint, "Did you mean"):
		return []string{"Did you mean " + strings.Join(names, ", ") + "?"}
	case len(names) > 0 && strings.HasPrefix(hint, "Available "):
		if more := len(names) - maxChoices; more > 0 {
			names = append(names[:maxChoices], "and "+strconv.Itoa(more)+" more")
		}
		return []string{lines[0] + " " + strings.Join(names, ", ")}
	}
	return lines
}
