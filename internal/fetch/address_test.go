package fetch_test

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/git"
	"github.com/weft/weft/internal/fetch/oci"
)

// FuzzAddresses only parses. Its password is any text around a marker, escaped or
// not, and the marker must be in no name and no error.
func FuzzAddresses(f *testing.F) {
	for _, rest := range []string{"h.example/o/r.git//a?ref=v1", "h.example:5/a:1.0+b", "github.com/o/r/d", "-h/r", "h/r?ref=--all", "[::1]/r//../x", "h/a?tag=b"} {
		for scheme := range uint8(len(schemes)) {
			f.Add(scheme, "p/?#", "@:%", rest, true)
			f.Add(scheme, "/", "", rest, false)
		}
	}
	f.Fuzz(func(t *testing.T, scheme uint8, before, after, rest string, escaped bool) {
		const marker = "zq7secret"
		user := "me:" + before + marker + after
		if escaped {
			user = url.UserPassword("me", before+marker+after).String()
		} else if end := strings.IndexAny(before+"z"+after, "/?#"); end > 0 && (strings.Contains((before + "z" + after)[:end], "@") || strings.Trim(before[:min(end, len(before))], "0123456789") == "" || strings.Contains(before, ":")) {
			t.Skip("this is as good an address with another host, or with a port")
		}
		if strings.Contains(strings.ToLower(rest), marker) {
			t.Skip("the marker is not only in the password")
		}
		prefix := schemes[int(scheme)%len(schemes)]
		address := prefix + user + "@" + rest
		source, gitErr := git.Parse(address)
		ref, ociErr := oci.Parse(address)
		shown := fmt.Sprint(fetch.Redact(address), gitErr, ociErr)
		if gitErr == nil {
			shown += source.String() + source.Ref
		}
		if ociErr == nil {
			shown += ref.String()
			if again, err := oci.Parse(ref.String()); err != nil || again.String() != ref.String() {
				t.Errorf("%q is %s, and then %s and %v", address, ref, again, err)
			}
		}
		if strings.Contains(shown, marker) {
			t.Errorf("%q shows its password: %s", address, shown)
		}
		for _, address := range []string{rest, prefix + rest, "git@" + rest} {
			checkArguments(t, address)
		}
	})
}

var schemes = []string{"https://", "oci://", "git::http://", "ssh://", "git+https://"}

// checkArguments makes sure that git and ssh could take no part of a source for an option or a helper.
func checkArguments(t *testing.T, address string) {
	t.Helper()
	s, err := git.Parse(address)
	if err != nil {
		return
	}
	scheme, server, isURL := strings.Cut(s.Repository, "://")
	if isURL = isURL && !strings.Contains(scheme, "@"); !isURL {
		server = s.Repository
	}
	server, _, _ = strings.Cut(server, "/")
	switch {
	case isURL && !slices.Contains([]string{"https", "http", "ssh", "git", "file"}, scheme):
	case scheme != "file" && (strings.HasPrefix(server, "-") || isURL && scheme == "ssh" && strings.HasPrefix(server[strings.LastIndex(server, "@")+1:], "-")):
	case strings.HasPrefix(s.Ref, "-"), strings.HasPrefix(s.Ref, "+"), strings.ContainsAny(s.Ref, ":* \n"):
	case s.Path != "" && !filepath.IsLocal(s.Path):
	default:
		return
	}
	t.Errorf("%q is taken as %q, %q and %q", address, s.Repository, s.Path, s.Ref)
}
