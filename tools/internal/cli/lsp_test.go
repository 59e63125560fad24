package cli_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/weft/weft/internal/lsptest"
)

type sideKey struct{}

// A side is the editor's, in one script.
type side struct {
	*lsptest.Client
	vars   []string
	server *exec.Cmd
	texts  map[string]string
}

// editor is the command lsp of scripts. Where a verb changes a text, it prints all marks once the checks have ended.
//
//	start [VAR=VALUE]... [FLAG]...   runs weft lsp, in place of any that runs
//	open FILE [FROM]                 gives a file its saved text, or that of another
//	edit FILE OLD NEW                changes the first OLD in an open file
//	type FILE OLD NEW                is edit, and does not wait
//	close FILE
//	await REGEXP                     waits until the marks match
//	fix FILE TITLE                   takes a code action
//	text FILE, preview FILE, diff FILE
//	complete|hover|definition FILE TEXT   asks about the end of the first TEXT
func editor(ts *testscript.TestScript, neg bool, args []string) {
	s, _ := ts.Value(sideKey{}).(*side)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	verb, out := args[0], ts.Stdout()
	if verb == "start" {
		s.start(ctx, ts, args[1:])
		return
	}
	file, lines := ts.MkAbs(args[1]), strings.NewReplacer(`\n`, "\n", `\r`, "\r")
	at := protocol.TextDocumentIdentifier{URI: uri.File(file)}
	switch verb {
	case "open":
		s.texts[file] = ts.ReadFile(args[len(args)-1])
	case "edit", "type":
		if !strings.Contains(s.texts[file], lines.Replace(args[2])) {
			ts.Fatalf("%s has no %q", args[1], args[2])
		}
		s.texts[file] = strings.Replace(s.texts[file], lines.Replace(args[2]), lines.Replace(args[3]), 1)
	case "fix":
		if s.fix(ctx, ts, at, args[2]) == neg {
			ts.Fatalf("whether the action is offered is %v", neg)
		}
	case "close":
		ts.Check(s.Forget(ctx, file))
	case "await":
		ts.Check(s.Await(ctx, func() bool { return regexp.MustCompile(args[1]).MatchString(s.listing(ts.MkAbs("."))) }))
	case "text":
		fmt.Fprint(out, s.texts[file])
		return
	case "preview", "diff":
		var result struct{ Text string }
		ts.Check(s.Call(ctx, "weft/preview", map[string]any{"uri": at.URI, "diff": verb == "diff"}, &result))
		fmt.Fprint(out, result.Text)
		return
	default:
		s.ask(ctx, ts, verb, at, lines.Replace(args[2]))
		return
	}
	switch verb {
	case "type":
		ts.Check(s.Type(ctx, file, s.texts[file]))
	case "open", "edit", "fix":
		_, err := s.Check(ctx, file, s.texts[file])
		ts.Check(err)
	}
	fmt.Fprint(out, s.listing(ts.MkAbs(".")))
}

func (s *side) start(ctx context.Context, ts *testscript.TestScript, args []string) {
	stop := func() {
		if s.server != nil {
			ts.Check(errors.Join(s.Close(context.Background()), s.server.Wait()))
		}
		s.server = nil
	}
	stop()
	vars := slices.Clone(s.vars)
	for ; len(args) > 0 && !strings.HasPrefix(args[0], "-"); args = args[1:] {
		vars = append(vars, args[0])
	}
	server := exec.CommandContext(context.WithoutCancel(ctx), "weft", append([]string{"lsp"}, args...)...)
	server.Dir, server.Env, server.Stderr = ts.MkAbs("."), vars, os.Stderr
	to, noInput := server.StdinPipe()
	from, noOutput := server.StdoutPipe()
	ts.Check(errors.Join(noInput, noOutput, server.Start()))
	client, err := lsptest.Connect(context.WithoutCancel(ctx), from, to)
	ts.Check(err)
	s.Client, s.server, s.texts = client, server, map[string]string{}
	ts.Defer(stop)
}

func placeOf(dir, file string, r protocol.Range) string {
	name, _ := filepath.Rel(dir, file)
	return fmt.Sprintf("%s:%d:%d-%d", filepath.ToSlash(name), r.Start.Line+1, r.Start.Character+1, r.End.Character+1)
}

// listing has a line for each mark, and one for each related place. Columns count units of UTF-16 from 1.
func (s *side) listing(dir string) (text string) {
	marks := s.Marks()
	for _, file := range slices.Sorted(maps.Keys(marks)) {
		for _, m := range marks[file] {
			text += fmt.Sprintf("%s: %s %s: %s\n", placeOf(dir, file, m.Range), []string{"", "error", "warning", "note"}[m.Severity], m.Code, m.Message)
			for _, r := range m.Related {
				text += fmt.Sprintf("  %s: %s\n", r.Message, placeOf(dir, r.Location.URI.FsPath(), r.Location.Range))
			}
		}
	}
	return text + strings.Join(s.Told(), "\n")
}

func (s *side) fix(ctx context.Context, ts *testscript.TestScript, at protocol.TextDocumentIdentifier, title string) (isOffered bool) {
	var actions []struct {
		Title string
		Edit  struct {
			Changes map[uri.URI][]protocol.TextEdit
		}
		Command map[string]any
	}
	whole := protocol.Range{End: protocol.Position{Line: 1 << 20}}
	ts.Check(s.Call(ctx, protocol.MethodTextDocumentCodeAction, map[string]any{"textDocument": at, "range": whole, "context": map[string]any{"diagnostics": []int{}}}, &actions))
	for _, action := range actions {
		if action.Title != title {
			continue
		} else if action.Command != nil {
			ts.Check(s.Call(ctx, protocol.MethodWorkspaceExecuteCommand, action.Command, nil))
		}
		for _, edit := range action.Edit.Changes[at.URI] {
			lines, r := strings.Split(s.texts[at.URI.FsPath()], "\n"), edit.Range
			units := utf16.Encode([]rune(lines[r.Start.Line]))
			lines[r.Start.Line] = string(utf16.Decode(units[:r.Start.Character])) + edit.NewText + string(utf16.Decode(units[r.End.Character:]))
			s.texts[at.URI.FsPath()] = strings.Join(lines, "\n")
		}
		return true
	}
	return false
}

func (s *side) ask(ctx context.Context, ts *testscript.TestScript, verb string, at protocol.TextDocumentIdentifier, text string) {
	before, _, ok := strings.Cut(s.texts[at.URI.FsPath()], text)
	if !ok {
		ts.Fatalf("the file has no %q", text)
	}
	lines := strings.Split(before+text, "\n")
	params := map[string]any{"textDocument": at, "position": map[string]int{"line": len(lines) - 1, "character": len(utf16.Encode([]rune(lines[len(lines)-1])))}}
	dir, file := ts.MkAbs("."), at.URI.FsPath()
	switch verb {
	case "complete":
		var items []struct{ TextEdit protocol.TextEdit }
		ts.Check(s.Call(ctx, protocol.MethodTextDocumentCompletion, params, &items))
		for _, item := range items {
			fmt.Fprintf(ts.Stdout(), "%s: %s\n", placeOf(dir, file, item.TextEdit.Range), item.TextEdit.NewText)
		}
	case "hover":
		var hover struct{ Contents struct{ Value string } }
		ts.Check(s.Call(ctx, protocol.MethodTextDocumentHover, params, &hover))
		fmt.Fprint(ts.Stdout(), hover.Contents.Value)
	case "definition":
		var places []protocol.Location
		ts.Check(s.Call(ctx, protocol.MethodTextDocumentDefinition, params, &places))
		for _, p := range places {
			fmt.Fprintln(ts.Stdout(), placeOf(dir, p.URI.FsPath(), p.Range))
		}
	default:
		ts.Fatalf("lsp has no verb %q", verb)
	}
}
