package k8stypes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/e2e/internal/object"
	"github.com/weft/weft/schemas/augment"
)

// A side says what must become of a value.
type side int

const (
	refused  side = iota // By the types and by the server.
	accepted             // By both.
	// tolerated values pass the types. Some servers take them, or none does until a tool has filled them in.
	tolerated
)

// A probe is a value next to a boundary of a rule.
type probe struct {
	value object.Value
	side  side
	// isKey means that the value is for a key of a map, and isCount that it is the length of a list.
	isKey, isCount bool
}

var long = strings.Repeat

// examples holds strings of each syntax, by side. The empty string is refused unless it is listed.
var examples = map[augment.Syntax][3][]string{
	"dnsLabel":     {{"Ab", "-a", "a-", "a.b", "a_b", "é", "a\n", long("a", 64)}, {"a", "a--0", long("a", 63)}, {"0a"}},
	"dnsSubdomain": {{"Ab", "-a", "a-", ".a", "a.", "a..b", "a.-b", "a-.b", "a_b", "a\n", long("a", 254)}, {"0", "a--b.c", long("a", 253)}},
	"dnsPrefix":    {{"Ab", "-a", "-", "a.", "a_b", long("a", 254)}, {"a.b", "a-", long("a", 253)}},
	"host":         {{"Ab.org", "*", "*.", "*a.org", "a.*.org", "*.*.org", "a.org.", "a.org:80", "*." + long("a", 252)}, {"a", "*.a.org", "*." + long("a", 251)}},
	"labelKey": {
		{"-a", "a.", "a b", "a/", "/a", "A.org/a", "a/b/c", "é", "a\n", long("a", 64), long("a", 254) + "/a"},
		{"0", "A-_.b", "a.org/B", long("a", 253) + "/" + long("a", 63)},
	},
	"labelValue":   {{"-a", "a.", "a b", "a/b", "é", "a\n", long("a", 64)}, {"", "0", "A-_.b", long("a", 63)}},
	"portName":     {{"80", "8-0", "Http", "-a", "a-", "a--b", "a.b", long("a", 16)}, {"a", "8-0a", "a-8", long("a", 15)}},
	"configKey":    {{".", "..", "..a", "a/b", "a b", "é", "a\n", long("a", 254)}, {"-", ".a", "a..", "A_0.b", long("a", 253)}},
	"envName":      {{"A=B", "é", "a\tb", "a\x7f"}, {"A", "_a.b-c"}, {"0 a", "<>~"}},
	"headerName":   {{"A_B", "A B", "A:"}, {"-", "X-0a"}},
	"resourceName": {{"memroy", "CPU", "storage", "gpu", "a.org/", "hugepages"}, {"cpu", "memory", "ephemeral-storage", "hugepages-2Mi", "a.org/gpu"}},
	"percentage":   {{"1", "%", "-1%", "1.5%", "1 %"}, {"0%", "0101%"}},
	"share":        {{"1", "%", "-1%", "1.5%", "101%", "1000%"}, {"0%", "99%", "0100%"}},
	"schedule": {
		{"daily", "* * * *", "0 * * * * *"},
		{"@hourly", "@every 1h", "*/5 1-3 ? JAN mon,tue", " *\t*\u00a0*\u0085*  *\n"},
		{"TZ=UTC * * * * *", "CRON_TZ=UTC @daily"},
	},
	"ip":           {{"1.2.3", "1.2.3.256", "1.2.3.4/8", "a.org", "[::1]", "fe80::1%a"}, {"1.2.3.255", "2001:DB8::1"}, {"01.2.3.4", "::ffff:1.2.3.4"}},
	"cidr":         {{"1.2.3.4", "1.2.3.4/33", "1.2.3/24", "::1", "::1/129"}, {"10.0.0.0/8", "1.2.3.4/32", "2001:db8::1/128"}, {"010.0.0.1/08"}},
	"absolutePath": {{"a", "./a"}, {"/", "/a"}},
	"directPath":   {{"..", "/a/..", "../a", "/a/../b"}, {"/", "a", "/a../..b/..."}},
	"relativePath": {{"/a", "..", "a/..", "a/../b"}, {".", "..a", "a../..b/"}},
	"filePath":     {{"/a", "..", "..a", "a/..", "a/../b"}, {".a", "a../..b"}},
}

// probesOf returns values on both sides of each boundary of a rule.
func probesOf(t *testing.T, rule *augment.Value) (probes []probe) {
	t.Helper()
	add := func(s side, values ...object.Value) {
		for _, v := range values {
			probes = append(probes, probe{value: v, side: s})
		}
	}
	k := rule.Keywords
	if k.Pattern != "" || k.MinLength != nil || rule.Syntax != "" && examples[rule.Syntax][refused] == nil {
		t.Fatalf("there are no probes for the rule %+v with %+v", rule, k)
	}
	if k.Minimum != nil {
		add(refused, int64(*k.Minimum)-1)
		add(accepted, int64(*k.Minimum))
	}
	if k.Maximum != nil {
		add(refused, int64(*k.Maximum)+1)
		add(accepted, int64(*k.Maximum))
	}
	if k.MaxItems != nil {
		probes = append(probes, probe{value: *k.MaxItems + 1, isCount: true}, probe{value: *k.MaxItems, side: accepted, isCount: true})
	}
	if k.MaxLength != nil {
		add(refused, long("a", int(*k.MaxLength)+1))
		add(accepted, long("a", int(*k.MaxLength)))
	}
	if k.Enum != nil {
		add(refused, "Other", strings.ToUpper(fmt.Sprint(k.Enum[0])))
		add(accepted, k.Enum...)
	}
	for s, texts := range examples[rule.Syntax] {
		for _, text := range texts {
			if k.MaxLength == nil || len(text) < int(*k.MaxLength) {
				add(side(s), text)
			}
		}
	}
	if rule.IsForStrings() {
		add(tolerated, "${APP}", "A-$(APP)")
		if rule.OrEmpty {
			add(accepted, "")
		} else if !slices.Contains(examples[rule.Syntax][accepted], "") {
			add(refused, "")
		}
	}
	if rule.Keys != nil {
		for _, p := range probesOf(t, rule.Keys) {
			p.isKey = true
			probes = append(probes, p)
		}
	}
	return probes
}

// put returns the ways to put a probe at a path of an object.
func (p probe) put(o object.Map, at object.Path) (all []object.Map) {
	switch old := at.Get(o); {
	case p.isCount:
		items, _ := old.(object.List)
		count, _ := p.value.(int64)
		return []object.Map{at.Set(o, slices.Repeat(items[:min(len(items), 1)], int(count)))}
	case p.isKey:
		entries, _ := old.(object.Map)
		for _, key := range object.Keys(entries) {
			if text, _ := p.value.(string); p.side == accepted {
				all = append(all, replace(o, key, text))
			} else {
				all = append(all, at.Set(o, object.With(entries, text, entries[key])))
			}
		}
		return all
	default:
		all = []object.Map{at.Set(o, p.value)}
		if text, isText := old.(string); isText && p.side == accepted {
			// A volume's mounts and a selector's labels must follow it.
			all = append(all, replace(o, text, p.value))
		}
		return all
	}
}

// replace returns o with another value for each string that is old. A string replaces keys too.
func replace(o object.Map, old string, now object.Value) object.Map {
	var visit func(v object.Value) object.Value
	visit = func(v object.Value) object.Value {
		switch v := v.(type) {
		case object.Map:
			out := object.Map{}
			for _, key := range object.Keys(v) {
				if text, isText := now.(string); isText && key == old {
					out[text] = visit(v[key])
				} else {
					out[key] = visit(v[key])
				}
			}
			return out
		case object.List:
			out := make(object.List, len(v))
			for i, item := range v {
				out[i] = visit(item)
			}
			return out
		case string:
			if v == old {
				return now
			}
		}
		return v
	}
	out, _ := visit(o).(object.Map)
	return out
}
