package chartgen_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/common/util"

	"github.com/weft/weft/internal/testenv"
)

func (p *project) accepts(t *testing.T, file string) {
	t.Helper()
	for _, values := range overrides(t, file) {
		if got, err := p.set(t, values); err != nil {
			t.Errorf("%s is refused: %v", file, err)
		} else if diff := cmp.Diff(asJSON(values), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", file, diff)
		}
	}
}

func TestCases(t *testing.T) {
	// These break a rule on the merged values, or on a key's pattern.
	leftToHelm := []string{`{"ingress":{"enabled":true}}`, `{"env":{"mode":"live"}}`}
	warnings := map[string]int{"remote-ref/kcl": 1, "remote-ref/pkl": 1, "broken-schema/kcl": 1, "broken-schema/pkl": 1, "templates/pkl": 3}
	for _, dir := range must(filepath.Glob("testdata/cases/*")) {
		inEachProject(t, dir, func(t *testing.T, p *project) {
			if len(p.Warnings) != warnings[filepath.Base(dir)+"/"+p.language] {
				t.Errorf("warnings: %v", p.Warnings)
			}
			p.accepts(t, filepath.Join(dir, "valid.yaml"))
			for _, values := range overrides(t, filepath.Join(dir, "invalid.yaml")) {
				_, err := p.set(t, values)
				if err == nil && slices.Contains(leftToHelm, asJSON(values)) {
					err = util.ValidateAgainstSchema(p.chart.Loaded, must(util.CoalesceValues(p.chart.Loaded, values)))
				}
				if err == nil {
					t.Errorf("%s is accepted", asJSON(values))
				}
			}
		})
	}
}

func TestWriting(t *testing.T) {
	cases := map[string][]struct{ declarations, body, want string }{
		"kcl": {
			{want: `{}`},
			{body: `releaseName = "a", values = demo.Values {image = demo.ValuesImage {tag = "b"}}`, want: `{"image":{"tag":"b"}}`},
			{body: `values = {image.tag = "b", a.b = demo.ValuesAB2 {c = 1}}`, want: `{"a":{"b":{"c":1}},"image":{"tag":"b"}}`},
			{body: `values.image.tag = None`, want: `{"image":{"tag":null}}`},
			{body: `values: {image.tag: "b"}`, want: `{"image":{"tag":"b"}}`},
			{body: `values = demo.Values {imgae = 1}`},
			{body: `values.image.tga = 1`},
			{declarations: "schema Image(demo.ValuesImage):\n    flavour: str", body: `values.image = Image {flavour = "a"}`, want: `{"image":{"flavour":"a"}}`},
			{body: `version = "2.0.0"`},
			{
				declarations: "schema More(demo.Values):\n    extra: int\nschema Image(demo.ValuesImage):\n    flavour: str",
				body:         `values = More {extra = 1, image = Image {flavour = "a"}}`, want: `{"extra":1,"image":{"flavour":"a"}}`,
			},
		},
		"pkl": {
			{want: `{}`},
			{body: `releaseName = "a"; values { image = new demo.ValuesImage { tag = "b" } }`, want: `{"image":{"tag":"b"}}`},
			{body: `values { pod { other { a = null }; dns { policy = "b" } } }`, want: `{"pod":{"dns":{"policy":"b"},"other":{"a":null}}}`},
			{body: `values { pod { ["undeclared"] { a = 1 } } }`, want: `{"pod":{"undeclared":{"a":1}}}`},
			{body: `values { undeclared_ = "b"; String_ = "c" }`, want: `{"String":"c","undeclared":"b"}`},
			{body: `version = "2.0.0"`},
			{body: `values { undeclared { extra = 1 }; image { undeclared { flavour = "a" } } }`, want: `{"extra":1,"image":{"flavour":"a"}}`},
		},
	}
	inEachProject(t, "testdata/cases/templates", func(t *testing.T, p *project) {
		for _, c := range cases[p.language] {
			if got, err := p.run(t, c.declarations, c.body); (err != nil) != (c.want == "") || err == nil && got != c.want {
				t.Errorf("%s gives %s and the error %v, want %s", c.body, got, err, c.want)
			}
		}
	})
}

func TestCorpus(t *testing.T) {
	for _, dir := range must(filepath.Glob(filepath.Join(testenv.Shared(t, "corpus", "charts"), "*"))) {
		inEachProject(t, dir, func(t *testing.T, p *project) {
			var files []string
			for _, pattern := range []string{"values*.yaml", "ci/*.yaml", "examples/*/*values.yaml"} {
				files = append(files, must(filepath.Glob(filepath.Join(dir, pattern)))...)
			}
			for _, file := range files {
				p.accepts(t, file)
			}
			all := misspell(overrides(t, filepath.Join(dir, "values.yaml"))[0])
			tried, refused := 0, 0
			for i := 0; i < len(all); i += 1 + len(all)/20 {
				tried++
				if _, err := p.set(t, all[i]); err != nil && strings.Contains(err.Error(), "Typo") {
					refused++
				}
			}
			t.Logf("%d files; %d of %d misspelt keys refused", len(files), refused, tried)
			// Where the chart takes values for templates, only a render can tell.
			if refused == 0 && !p.Values.PreserveUnknownFields {
				t.Error("no misspelt key is refused")
			}
		})
	}
}

// misspell returns, for each key at any depth, an override that gets it wrong.
func misspell(values map[string]any) (all []map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		all = append(all, map[string]any{key + "Typo": "a"})
		if inner, ok := values[key].(map[string]any); ok {
			for _, override := range misspell(inner) {
				all = append(all, map[string]any{key: override})
			}
		}
	}
	return all
}
