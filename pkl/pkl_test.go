package pkl_test

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/pkl"
)

func newEngine(t *testing.T) *pkl.Engine {
	t.Helper()
	return configured(t, engine.Config{})
}

func configured(t *testing.T, config engine.Config) *pkl.Engine {
	t.Helper()
	t.Setenv("PKL_EXEC", testenv.Program(t, "pkl"))
	e := pkl.New(config)
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func check(t *testing.T, file string, want ...*document.Node) {
	t.Helper()
	got, err := enginetest.Run(t.Context(), newEngine(t), engine.Request{File: file})
	if err != nil {
		t.Fatal(err)
	}
	if diff := enginetest.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestCases(t *testing.T) {
	enginetest.RunCases(t, newEngine(t))
}

func TestFailureIsStructured(t *testing.T) {
	enginetest.CheckDiagnostic(t, newEngine(t), enginetest.Write(t, "main.pkl", `a = throw("no")`))
}

func TestCancelled(t *testing.T) {
	enginetest.CheckCancelled(t, newEngine(t), enginetest.Write(t, "main.pkl", "a = 1"))
}

// A cancelWriter cancels when the program first writes to its log.
type cancelWriter context.CancelFunc

func (cancel cancelWriter) Write(p []byte) (int, error) {
	cancel()
	return len(p), nil
}

func TestCancelStopsEndlessProgram(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	file := enginetest.Write(t, "main.pkl", "a = IntSeq(trace(0), 9223372036854775806).fold(0, (n, i) -> n.xor(i))")
	_, err := newEngine(t).Run(ctx, engine.Request{File: file, Log: cancelWriter(cancel)})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
}

func TestStringsSurvive(t *testing.T) {
	texts := append(enginetest.Strings(1000), "weft-escaped-YQ==", "1.", "+.5e3", "0o17", "0X1F", "-0B1", "0O7", "0b-1", "1e1_", "0_X1", "<<", strings.Repeat("é", 1000))
	data, err := json.Marshal(texts)
	if err != nil {
		t.Fatal(err)
	}
	var want []*document.Node
	for _, s := range texts {
		want = append(want, document.NewObject(document.NewString(s).As(s)))
	}
	prelude := "import \"pkl:json\"\nlocal texts = new json.Parser {}.parse(###\"" + string(data) + "\"###).toList()\n" +
		"local all = texts.map((s) -> Map(s, s))\nlocal class Wire { m: Map; function toManifest() = m }\n"
	for name, c := range map[string]struct {
		output string
		stream bool
	}{
		"DefaultRenderer": {output: "value = all"},
		"YAMLRenderer":    {output: "value = all; renderer = new YamlRenderer {}"},
		"OldYAML":         {output: `value = all; renderer = new YamlRenderer { mode = "1.1"; indentWidth = 4 }`},
		"Properties":      {output: "value = all.map((it) -> it.toDynamic()); renderer = new YamlRenderer {}"},
		"Converted":       {output: "value = texts.map((s) -> Map(s, Pair(s, 0))); renderer = new YamlRenderer { converters { [Pair] = (it) -> it.key } }"},
		"Manifests":       {output: "value = all.map((it) -> new Wire { m = it }); renderer = new YamlRenderer { isStream = true }", stream: true},
		"Joined":          {output: `renderer = new YamlRenderer {}; text = all.map((it) -> renderer.renderDocument(it)).join("---\n")`, stream: true},
	} {
		t.Run(name, func(t *testing.T) {
			docs := want
			if !c.stream {
				docs = []*document.Node{document.NewArray(want...)}
			}
			check(t, enginetest.Write(t, "main.pkl", prelude+"output { "+c.output+" }"), docs...)
		})
	}
}

func TestFileNameStaysText(t *testing.T) {
	name := `my "app" \(1) #2 100% é?.pkl`
	if filepath.Separator == '\\' {
		name = "my app #2 100% é.pkl"
	}
	check(t, enginetest.Write(t, name, "a = 1"), document.NewObject(document.NewInt(1).As("a")))
}

func TestFilesAsSaved(t *testing.T) {
	check(t, enginetest.Write(t, "main.pkl", "a = 1\r\n"), document.NewObject(document.NewInt(1).As("a")))
	for _, text := range []string{"\ufeffa = 1", "\xff\xfea\x00"} {
		_, err := newEngine(t).Run(t.Context(), engine.Request{File: enginetest.Write(t, "main.pkl", text)})
		if err == nil || !strings.Contains(err.Error(), "UTF-8 without a byte order mark") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestNotInstalled(t *testing.T) {
	t.Setenv("PKL_EXEC", "")
	t.Setenv("PATH", t.TempDir())
	_, err := pkl.New(engine.Config{}).Run(t.Context(), engine.Request{File: enginetest.Write(t, "main.pkl", "a = 1")})
	if !errors.Is(err, pkl.ErrNotInstalled) {
		t.Errorf("got %v, want %v", err, pkl.ErrNotInstalled)
	}
}
