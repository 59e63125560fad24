package upstream

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/output"
)

func TestParseAddress(t *testing.T) {
	for address, want := range map[string]string{
		"https://example.com/r.git/a/b@v1":   "https://example.com/r /a/b v1",
		"https://example.com/r.git@topic/x":  "https://example.com/r / topic/x",
		"https://u:p@example.com/r.git/a":    "https://u:p@example.com/r /a ",
		"https://example.com/r//a":           "https://example.com/r /a ",
		"git@example.com:org/r.git/a@v1":     "git@example.com:org/r /a v1",
		"github.com/org/r/a@v1":              "https://github.com/org/r /a v1",
		"file:///srv/me@work/r/.git/a":       "file:///srv/me@work/r /a ",
		"https://example.com/r/a":            "",
		"https://example.com/r.git/a@":       "",
		"https://example.com/r.git/../other": "",
	} {
		at, err := ParseAddress(address)
		got := at.Repo + " " + at.Directory + " " + at.Ref
		if err != nil {
			got = ""
		}
		if got != want {
			t.Errorf("%s: got %q, %v; want %q", address, got, err, want)
		}
	}
}

func TestStamp(t *testing.T) {
	const head, note = "apiVersion: v1\nkind: Pod\n", "  annotations:\n    " + krm.UpstreamKey
	for name, c := range map[string]struct{ in, want string }{
		"Flow":    {head + "metadata: {name: a}\n", head + "metadata: # kpt-merge: /a\n  name: a\n" + note + ": '|Pod|default|a'\n"},
		"Comment": {head + "metadata: # Mine.\n  name: a\n", head + "# Mine.\nmetadata: # kpt-merge: /a\n  name: a\n" + note + ": '|Pod|default|a'\n"},
		"Renamed": {head + "metadata: # kpt-merge: x/old\n  name: a\n", head + "metadata: # kpt-merge: x/old\n  name: a\n" + note + ": '|Pod|x|old'\n"},
		"Values":  {"a:   1\n", "a:   1\n"},
	} {
		got, err := Stamp("p", kptfile.Files{kptfile.Name: []byte(emptyKptfile), "a.yaml": []byte(c.in)})
		if diff := cmp.Diff(c.want, string(got["a.yaml"])); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestRecordKeepsTextAndDropsCredentials(t *testing.T) {
	at := kptfile.Git{Repo: "https://me:secret@example.com/r", Directory: "/a", Ref: "1.10"}
	want := Record{Name: "no", Upstream: at, Strategy: CopyMerge, Lock: at, Commit: "1234"}
	files := kptfile.Files{kptfile.Name: []byte(emptyKptfile)}
	if err := want.Write(files); err != nil {
		t.Fatal(err)
	}
	data := files[kptfile.Name]
	k, err := kptfile.Parse(kptfile.Name, data)
	if err != nil {
		t.Fatal(err)
	}
	want.Upstream.Repo, want.Lock.Repo = "https://example.com/r", "https://example.com/r"
	if diff := cmp.Diff(want, recordOf(k)); diff != "" {
		t.Error(diff)
	}
	shown := string(Diff([]output.Edit{{Path: kptfile.Name, Old: []byte("repo: " + at.Repo + "\n"), New: data}}, nil)) + Describe(at)
	if strings.Contains(shown, "secret") {
		t.Errorf("the password is shown:\n%s", shown)
	}
}
