package upstream

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/fetch/git"
	"github.com/weft/weft/internal/lazy"
)

var (
	// server matches all that comes before the path in a URL or in USER@HOST:PATH.
	server = lazy.Regexp(`^([\w+]+://[^/]*|\w[\w.-]*@\w[\w.-]*:)`)
	// repositoryEnd matches what divides a repository from a folder in it.
	repositoryEnd = lazy.Regexp(`\.git(/|$)|//`)
	userinfo      = lazy.Regexp(`(?i)(https?://)[^/\s]*@`)
)

// ParseAddress reads REPO[.git]/DIR[@REF] into what kpt would record: a
// repository without ".git", and a directory that begins with a slash. A local
// repository gets an absolute path. Errors do not repeat the address.
func ParseAddress(address string) (kptfile.Git, error) {
	if _, err := os.Stat(strings.Split(address, "/")[0]); err != nil && git.IsBare(address) {
		address = "https://" + address
	}
	prefix := server().FindString(address)
	rest, ref := address[len(prefix):], ""
	if prefix == "" {
		abs, err := filepath.Abs(rest)
		if err != nil {
			return kptfile.Git{}, err
		}
		if !filepath.IsAbs(rest) {
			rest = abs
		}
		rest = filepath.ToSlash(rest)
	}
	// An @ before the end of the repository is part of its name.
	if at := strings.LastIndex(rest, "@"); at >= 0 && !repositoryEnd().MatchString(rest[at:]) {
		if rest, ref = rest[:at], rest[at+1:]; ref == "" {
			return kptfile.Git{}, errors.New("a branch, a tag or a commit must follow the @")
		}
	}
	repo, dir, ok := divide(prefix, rest)
	if !ok {
		return kptfile.Git{}, errors.New("cannot tell the repository from the folder in it; write REPO.git/DIR[@REF]")
	}
	if slices.Contains(strings.Split(dir, "/"), "..") {
		return kptfile.Git{}, fmt.Errorf("the folder %q must not contain ..; name it from the repository's root", dir)
	}
	at := kptfile.Git{Repo: prefix + strings.TrimSuffix(repo, "/"), Directory: path.Clean("/" + dir), Ref: ref}
	_, err := sourceOf(at.Repo)
	return at, err
}

func divide(prefix, rest string) (repo, dir string, ok bool) {
	if end := repositoryEnd().FindStringIndex(rest); end != nil {
		return rest[:end[0]], rest[end[1]:], true
	}
	if prefix == "" || prefix == "file://" {
		for at := rest; at != path.Dir(at); at = path.Dir(at) {
			for _, mark := range []string{".git", "objects/pack"} {
				if _, err := os.Stat(filepath.Join(at, mark)); err == nil {
					return at, strings.TrimPrefix(rest, at), true
				}
			}
		}
	}
	if host := withoutCredentials(prefix); host == "https://github.com" || host == "https://bitbucket.org" {
		if parts := strings.Split(rest, "/"); len(parts) >= 3 {
			return strings.Join(parts[:3], "/"), strings.Join(parts[3:], "/"), true
		}
	}
	return "", "", false
}

// DefaultName is the name of a package for which the user gives none.
func DefaultName(at kptfile.Git) string {
	if inner(at) != "" {
		return path.Base(at.Directory)
	}
	return at.Repo[strings.LastIndexAny(at.Repo, "/:")+1:]
}

// Describe returns an address for messages.
func Describe(at kptfile.Git) string {
	return strings.TrimSuffix(cmp.Or(inner(at), "/")+"@"+at.Ref, "@") + " of " + withoutCredentials(at.Repo)
}

// sourceOf takes all of repo for the repository.
func sourceOf(repo string) (git.Source, error) {
	if !server().MatchString(repo) && !git.IsBare(repo) && !filepath.IsAbs(repo) {
		return git.Source{}, errors.New("the repository must be a URL or an absolute path")
	}
	return git.Parse(strings.TrimSuffix(repo, "/") + "//")
}

// inner returns the directory without outer slashes; the root is "".
func inner(at kptfile.Git) string {
	if dir := path.Clean(strings.Trim(at.Directory, "/")); dir != "." {
		return dir
	}
	return ""
}

// withoutCredentials also drops a user name, which is often a token.
func withoutCredentials(text string) string { return userinfo().ReplaceAllString(text, "$1") }
