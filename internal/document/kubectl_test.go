package document_test

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/testenv"
)

// viaKubectl returns what the server receives when kubectl sends a YAML document.
func viaKubectl(text []byte) (value any, err error) {
	data, err := yaml.YAMLToJSON(text)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

func agreeWithKubectl(t *testing.T, text string) {
	t.Helper()
	want, err := viaKubectl([]byte(text + "\n")) // kubectl ends the last line itself.
	got, problems := read(text)
	if (err != nil) != (problems != nil) {
		t.Errorf("%q: kubectl's error is %v, but the problems are %q", text, err, problems)
	} else if diff := cmp.Diff(list{want}, got); err == nil && diff != "" {
		t.Errorf("%q (-kubectl +got):\n%s", text, diff)
	}
}

func TestScalarsAgreeWithKubectl(t *testing.T) {
	scalars := strings.Fields(`y Y yes Yes YES yEs n no off Off on ON true TRUE tRUE ~ null Null nULL "yes" 'off'
		0 -0 +1 012 0o17 08 09.5 0x1F -0x1f 0b101 -0b101 1_000 1__ _1 1:30 0x 1e3 1E+3 1e-7 1e21 1e999 1. .5 -.5 . .e1 .5_0
		1.0 1.50 -0.0 0x1p3 .inf -.INF .nan inf NaN +inf -Infinity 9007199254740993 9007199254740993.0 9223372036854775807
		-9223372036854775808 -9223372036854775809 123456789012345678901234567890 1.2.3 = 2001-12-14 2001-12-14T21:59:43Z`)
	scalars = append(scalars, "!!str 12", "!!str yes", `!!int "12"`, "!!float 1", "!!bool yes", "!!null ~", "!!int x", "!!bool 1",
		"!!binary aGk=", "!!binary /w==", "!!binary @", "!!timestamp 2001-12-14", "!Ref 12", "2001-12-14 21:59:43")
	for _, s := range scalars {
		agreeWithKubectl(t, "v: "+s)
		agreeWithKubectl(t, s+": v")
	}
	for _, s := range []string{"9223372036854775808", "18446744073709551615", "0xFFFFFFFFFFFFFFFF", "<<", "", "|\n  12", ">-\n  yes"} {
		agreeWithKubectl(t, "v: "+s)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		const alphabet = "001789+-._xobeE"
		word := make([]byte, 1+random.IntN(6))
		for i := range word {
			word[i] = alphabet[random.IntN(len(alphabet))]
		}
		agreeWithKubectl(t, "v: "+string(word))
	}
}

func TestMergesAgreeWithKubectl(t *testing.T) {
	const anchors = "a: &a {p: 1, q: 1}\nb: &b {q: 2, r: 2}\nc: &c {<<: *a, s: 3}\nk: &k key\n"
	for _, text := range []string{
		"m: *a", "m: {<<: *a}", "m: {<<: *a, p: 9}", "m: {p: 9, <<: *a}", "m: {<<: [*a, *b]}", "m: {<<: [*b, *a], r: 9}",
		"m: {<<: *a, <<: *b}", "m: {<<: *c}", "m: {<<: {z: 1}}", `m: {"<<": *a}`, "m: {<<: *k}", "m: {<<: [*k]}", "m: {<<: }", "m: {*k : 1}",
	} {
		agreeWithKubectl(t, anchors+text)
	}
}

func TestRealManifestsAgreeWithKubectl(t *testing.T) {
	compared := 0
	err := filepath.WalkDir(testenv.Shared(t, "corpus", "examples"), func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".yaml" {
			return err
		}
		data, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		var want, got list
		for stream := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(string(data)))); ; {
			text, err := stream.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			value, errValue := viaKubectl(text)
			if err := errors.Join(err, errValue); err != nil {
				return err
			}
			if value != nil {
				want = append(want, value)
			}
		}
		docs, _ := document.Read(name, data)
		for _, doc := range docs {
			got = append(got, doc.Value())
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-kubectl +got):\n%s", name, diff)
		}
		compared += len(want)
		return nil
	})
	if err != nil || compared == 0 {
		t.Errorf("compared %d documents: %v", compared, err)
	}
}

// incomparable finds line starts that indenting would miss, and the bare tag !,
// which makes a scalar a string to kubectl, and of which our parser keeps no trace.
var incomparable = regexp.MustCompile(`[\r\x{85}\x{2028}\x{2029}\x{feff}]|!(\s|$|<|%21)`)

// FuzzRead holds that every problem has a line, that a document means the same as
// JSON, and that one which kubectl also reads has the value that kubectl would send.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"a: &a [1, {b: c}]\nd: {<<: {e: *a}}\n---\nkind: List\nitems:\n- x: |\n    y\n...\n",
		"{\"a\": [1.5, \"\\u00e9\", null]}\n{\"kind\": \"AList\", \"items\": [{}]}", "\xff\xfea\x00:\x00",
		"a: &a {b: [yes, 0x1F, 1e3, ~, !!str 1]}\nc: {<<: *a, 1.0: 'x'}\nd: >-\n  text\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		docs, problems := document.Read("f", data)
		for _, p := range problems {
			if p.Pos.Line < 1 {
				t.Errorf("no line: %v", p)
			}
		}
		for _, doc := range docs {
			text, err := json.Marshal(map[string]any{"v": doc.Value()})
			again, problems := document.Read("f", text)
			if err != nil || len(problems) > 0 {
				t.Fatalf("%s is not JSON: %v %v", text, err, problems)
			}
			if diff := cmp.Diff(doc.Value(), again[0].Root.Get("v").Value()); diff != "" {
				t.Errorf("(-first +as JSON):\n%s", diff)
			}
		}
		// Under a key, the text is neither a list of resources nor a stream of JSON.
		nested := append([]byte("v:\n "), bytes.ReplaceAll(data, []byte("\n"), []byte("\n "))...)
		want, err := viaKubectl(append(nested, '\n'))
		if docs, problems := document.Read("f", nested); err == nil && len(problems) == 0 && len(docs) == 1 && !incomparable.Match(data) {
			if diff := cmp.Diff(want, docs[0].Value()); diff != "" {
				t.Errorf("(-kubectl +got):\n%s", diff)
			}
		}
	})
}

func TestLastLineIsEndedAsKubectlEndsIt(t *testing.T) {
	const text = "a: |\n  text"
	ended, err := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text))).Read()
	want, errValue := viaKubectl(ended)
	if err := errors.Join(err, errValue); err != nil {
		t.Fatal(err)
	}
	got, _ := read(text)
	if diff := cmp.Diff(list{want}, got); diff != "" {
		t.Errorf("(-kubectl +got):\n%s", diff)
	}
}
