package kcl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl"
)

func TestArgumentsPrintBackAsTyped(t *testing.T) {
	e := open(t, engine.Config{})
	for kind, values := range map[string][]string{
		"str":   {"1.10", "1234e56", "1e3", "007", "-0", "1.", "+1", " 1", "12345678901234567890", "0.10000000000000000001", "1e999", ""},
		"int":   {"3", "-1", "0", "9223372036854775807"},
		"float": {"1.5", "2.0", "-0.25"},
	} {
		for _, v := range values {
			req := engine.Request{Text: `a = [typeof(option("v")), "${option('v')}"]`, Arguments: []string{"v=" + v}}
			expect(t, e, req, fmt.Sprintf(`{"a": [%q, %q]}`, kind, v))
		}
	}
	req := engine.Request{Text: `a = [option("a"), option("b"), option("c"), option("d", type="float")]`, Arguments: []string{"a=true", `b="3"`, "c=[1]", "d=1.10"}}
	expect(t, e, req, `{"a": [true, "3", [1], 1.1]}`)
	req = engine.Request{Text: `a = [option("a", default=str(1), type="str"), typeof(option("b")), option(key="c", type='str')]`, Arguments: []string{"a=1.0", "b=2.0", "c=3.0"}}
	expect(t, e, req, `{"a": ["1.0", "float", "3.0"]}`)
}

func TestUnreadArguments(t *testing.T) {
	inEachMode(t, engine.Config{}, func(t *testing.T, e *kcl.Engine) {
		for program, warns := range map[string]bool{
			`a = option("tag")`:                  true,
			`a = 1`:                              true,
			`a = option("tags")`:                 false,
			`a = option("tag" + "s")`:            false,
			`a = option(key = "tags")`:           false,
			`a = option("tags") if False else 1`: false,
		} {
			var log strings.Builder
			_, err := e.Run(t.Context(), engine.Request{Text: program, Arguments: []string{"tags=hunter2"}, Log: &log})
			if got := log.String(); err != nil || strings.Contains(got, `warning: the argument "tags" has no effect`) != warns || strings.Contains(got, "hunter2") {
				t.Errorf("%s: got %q and error %v, want a warning: %t", program, got, err, warns)
			}
		}
	})
}

func TestOutputsNeedAValue(t *testing.T) {
	inEachMode(t, engine.Config{}, func(t *testing.T, e *kcl.Engine) {
		for program, want := range map[string]string{
			`items = _by["prd"]`:          "error: prog.k:2:1: items: has no value",
			`items: [any] = _by?.prd`:     "error: prog.k:2:1: items: has no value",
			"a = 1\nitems = None":         "error: prog.k:3:1: items: has no value",
			"if _by.prd:\n    items = []": "error: prog.k:3:5: items: has no value",
			"import manifests\nmanifests.yaml_stream(_by.prod)\nmanifests.yaml_stream([])": "error: prog.k:4:1: this yaml_stream would discard an earlier one; give all documents to one call\n  the earlier one is at prog.k:3:1",
			`_by["prd"]`:                        "error: prog.k:2:1: this expression is undefined",
			`items = _by["prd"] or []`:          `{"items": []}`,
			"if _by.prd:\n    _by.prd\na = 1":   `{"a": 1}`,
			"items = lambda { 1 }\na = items()": `{"a": 1}`,
		} {
			expect(t, e, engine.Request{Text: "_by: {str:} = {prod = [{a = 1}]}\n" + program}, want)
		}
	})
}

func TestNumbersOfASettingsFile(t *testing.T) {
	dir := write(t, t.TempDir(), map[string]string{
		"kcl.yaml": "kcl_options: [{key: mode, value: 0755}, {key: size, value: 1000000.5}, {key: tag, value: '1.10'}]",
		"main.k":   `a = [option("mode"), option("size"), option("tag")]`,
	})
	expect(t, open(t, engine.Config{}), engine.Request{File: dir}, `{"a": [493, 1000000.5, "1.10"]}`)
}
