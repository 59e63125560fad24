package manual

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"

	"github.com/weft/weft/e2e/internal/weft"
	"github.com/weft/weft/internal/testenv"
)

var (
	fileHeading = regexp.MustCompile(`^(?:#|//) (Add to )?(\S+\.\w+|\S*Kptfile)\n`)
	command     = regexp.MustCompile(`(?m)^\$ (.*?)(?: +# (.*))?\n((?:(?:[^$\n].*)?\n)*)`)
	kclWord     = regexp.MustCompile(`\bkcl\b|\.k\b`)
	kclLine     = regexp.MustCompile(`(?m)^(\S+)\.k:\d+`)
)

// A reader follows a page in one language.
type reader struct {
	*testing.T
	pkl bool
	dir string // Where its shell is.
	env []string
}

func TestPagesShowWhatHappens(t *testing.T) {
	for name, p := range pages(t) {
		if !bytes.Contains(p.source, []byte("```console\n")) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.Run("kcl", func(t *testing.T) {
				if shown := newReader(t, p, false).follow(p); testenv.Update() && !bytes.Equal(shown, p.source) {
					if err := os.WriteFile(p.path, shown, 0o600); err != nil {
						t.Fatal(err)
					}
				}
			})
			if bytes.Contains(p.source, []byte("```pkl\n")) || bytes.Contains(p.source, []byte(" # Pkl")) {
				t.Run("pkl", func(t *testing.T) { newReader(t, p, true).follow(p) })
			}
		})
	}
}

func newReader(t *testing.T, p page, pkl bool) *reader {
	t.Helper()
	r := &reader{T: t, pkl: pkl, dir: t.TempDir()}
	if err := os.CopyFS(filepath.Join(r.dir, "examples"), os.DirFS(filepath.Join(testenv.Root(t), "examples"))); err != nil {
		t.Fatal(err)
	}
	r.env = append(os.Environ(),
		"PATH="+filepath.Dir(must(weft.Path()))+string(filepath.ListSeparator)+os.Getenv("PATH"),
		"WEFT_CACHE="+t.TempDir(), "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.org", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.org")
	if bytes.Contains(p.source, []byte("$ git ")) {
		testenv.Program(t, "git")
	}
	if pkl {
		r.env = append(r.env, "PKL_EXEC="+testenv.Program(t, "pkl"))
	}
	return r
}

// follow returns the page with what its commands print.
func (r *reader) follow(p page) []byte {
	var shown []byte
	done := 0
	for _, block := range nodes[*ast.FencedCodeBlock](p) {
		lines, language := block.Lines(), string(block.Language(p.source))
		content := string(lines.Value(p.source))
		if heading := fileHeading.FindStringSubmatch(content); heading != nil {
			r.save(heading[2], language, content, heading[1] != "")
		} else if language == "console" {
			shown = append(shown, p.source[done:lines.At(0).Start]...)
			shown = append(shown, command.ReplaceAllStringFunc(content, r.run)...)
			done = lines.At(lines.Len() - 1).Stop
		}
	}
	return append(shown, p.source[done:]...)
}

func (r *reader) translate(text string) string {
	if !r.pkl {
		return text
	}
	return kclWord.ReplaceAllStringFunc(text, func(word string) string { return map[string]string{"kcl": "pkl", ".k": ".pkl"}[word] })
}

func (r *reader) save(name, language, content string, add bool) {
	if ext := filepath.Ext(name); ext == ".k" && r.pkl || ext == ".pkl" && !r.pkl {
		return
	} else if ext != ".pkl" {
		content = r.translate(content)
	}
	path := filepath.Join(r.dir, name)
	_, body, _ := strings.Cut(content, "\n")
	switch {
	case add:
		content = string(must(os.ReadFile(path))) + body
	case language == "diff":
		var before, after strings.Builder
		for line := range strings.Lines(body) {
			if line[0] != '+' {
				before.WriteString(line[1:])
			}
			if line[0] != '-' {
				after.WriteString(line[1:])
			}
		}
		old := string(must(os.ReadFile(path)))
		if n := strings.Count(old, before.String()); n != 1 {
			r.Fatalf("%s has these lines %d times:\n%s", name, n, &before)
		}
		content = strings.Replace(old, before.String(), after.String(), 1)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		r.Fatal(err)
	}
}

// run takes a command with its output, and returns it with the real one.
func (r *reader) run(entry string) string {
	parts := command.FindStringSubmatch(entry)
	line, notes, want := parts[1], strings.Split(parts[2], ", "), parts[3]
	if slices.Contains(notes, map[bool]string{true: "KCL", false: "Pkl"}[r.pkl]) {
		return entry
	}
	line = r.translate(line)
	if dir, ok := strings.CutPrefix(line, "cd "); ok {
		r.dir = filepath.Join(r.dir, dir)
		return entry
	}
	cmd := exec.CommandContext(r.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = r.dir, r.env
	out, err := cmd.CombinedOutput()
	got := string(out)
	if code := cmd.ProcessState.ExitCode(); code != map[bool]int{true: 1}[slices.Contains(notes, "fails")] {
		r.Fatalf("$ %s\n%sended with %v", line, got, err)
	}
	switch {
	case r.pkl && !slices.Contains(notes, "Pkl"):
		if file := kclLine.FindStringSubmatch(want); file != nil && !regexp.MustCompile(`(?m)^`+regexp.QuoteMeta(file[1])+`\.pkl:\d`).MatchString(got) {
			r.Errorf("$ %s\n%sleads to no line of %s.pkl", line, got, file[1])
		}
	case shows(want, got):
	case testenv.Update() && !r.pkl:
		return strings.TrimSuffix(entry, want) + got
	default:
		r.Errorf("$ %s\n%sbut the page shows\n%s", line, got, want)
	}
	return entry
}

func shows(want, got string) bool {
	pattern := `\A`
	for line := range strings.Lines(want) {
		if strings.TrimSpace(line) == "..." {
			pattern += `(?:.*\n)*`
		} else {
			pattern += regexp.QuoteMeta(line)
		}
	}
	return regexp.MustCompile(pattern + `\z`).MatchString(got)
}
