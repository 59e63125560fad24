package document_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/document"
)

type shout string

func (s *shout) DecodeNode(n *document.Node) error {
	if *s = shout(strings.ToUpper(n.Text())); *s == "" {
		return errors.New("must be words")
	}
	return nil
}

type login struct {
	User string `yaml:"user,omitempty"`
}

type entry struct {
	document.Origin
	login

	Name string `weft:"required" yaml:"name"`
}

type config struct {
	Port    int16             `json:"port"`
	On      *bool             `yaml:"enabled"`
	Labels  map[string]string `yaml:"labels"`
	Entries []entry           `yaml:"entries"`
	Raw     *document.Node    `yaml:"raw"`
	Free    any               `yaml:"free"`
	Shout   shout             `yaml:"shout"`
}

func root(t *testing.T, text string) *document.Node {
	t.Helper()
	docs, problems := document.Read("f", []byte(text))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return docs[0].Root
}

func TestDecode(t *testing.T) {
	var c config
	problems := document.Decode(root(t, "port: 80\nenabled: yes\nlabels: {v: 1.10, a: no, b: null}\nraw: [1.0]\nfree: {a: 1.0}\nshout: hi\nentries:\n- {name: a, user: u}"), &c, document.AnyScalar)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	want := []any{int16(80), true, map[string]string{"v": "1.10", "a": "no", "b": ""}, "[1.0]", map[string]any{"a": int64(1)}, shout("HI"), "a", "u", "f:8:3"}
	got := []any{c.Port, *c.On, c.Labels, c.Raw.String(), c.Free, c.Shout, c.Entries[0].Name, c.Entries[0].User, c.Entries[0].Node.Pos().String()}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDecodeReportsAllAtOnce(t *testing.T) {
	const text = "port: 70000\nenabled: s3cret\nlabels: {v: 1.10}\nshout: 1\nentries:\n- {nme: a}\n- {colour: b}\n- c"
	always := []string{
		"f:1:1: port: must be an integer, and this number has a fraction or is too large",
		"f:2:1: enabled: must be a boolean, not a string",
	}
	for lenient, want := range map[document.Leniency][]string{
		document.Strict: {
			"f:3:10: labels.v: must be a string, not a number; put it in quotes",
			"f:4:1: shout: must be words",
			`f:6:4: entries[0].nme: unknown field; did you mean "name"?`,
			"f:7:3: entries[1].name: is required",
			"f:7:4: entries[1].colour: unknown field; known are: name, user",
			"f:8:3: entries[2]: must be an object, not a string",
		},
		document.AnyScalar | document.UnknownFields: {
			"f:4:1: shout: must be words",
			"f:6:3: entries[0].name: is required",
			"f:7:3: entries[1].name: is required",
			"f:8:3: entries[2]: must be an object, not a string",
		},
	} {
		got := document.Decode(root(t, text), new(config), lenient).Sorted().Error()
		if diff := cmp.Diff(append(always[:2:2], want...), strings.Split(got, "\n")); diff != "" {
			t.Errorf("leniency %d (-want +got):\n%s", lenient, diff)
		}
	}
}

func TestDecodeAnyCase(t *testing.T) {
	var got struct {
		Name string `json:"name" weft:"required"`
	}
	if problems := document.Decode(root(t, "NAME: a"), &got, document.AnyCase); len(problems) > 0 || got.Name != "a" {
		t.Errorf("got %q, %v", got.Name, problems)
	}
	if problems := document.Decode(root(t, "NAME: a"), &got, document.Strict); len(problems) != 1 {
		t.Errorf("without the leniency, got %v", problems)
	}
}
