package git

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/lazy"
)

// A Source is a place in a repository.
type Source struct {
	// Repository is the URL as git takes it. It holds no credentials.
	Repository string
	// Path is a folder or a file in it, with slashes, or "" for the root.
	Path string
	// Ref is a branch, a tag, a commit or its beginning, or "" for the default branch.
	Ref string

	credential fetch.Credential // From the URL.
}

// String returns the source without its ref, so that a file's name can follow it.
func (s Source) String() string {
	if s.Path == "" {
		return s.Repository
	}
	return s.Repository + "//" + s.Path
}

var (
	forges = []string{"github.com", "gitlab.com", "bitbucket.org"}
	// Neither the user nor the host may begin with a dash, which ssh would take for an option.
	scpLike = lazy.Regexp(`^\w[\w.-]*@\w[\w.-]*:`)
	sshName = lazy.Regexp(`^[\w:][\w.:@-]*$`)
	// badRef follows git-check-ref-format, and adds what would make an option or a refspec.
	badRef = lazy.Regexp(`^[-+/.]|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|/\.|[/.]$`)
	// forgeFile matches what follows ORG/REPO in a forge's address of a file.
	forgeFile = lazy.Regexp(`^(raw|blob|releases|archive|files|downloads|get|src)/|(^|/)-/`)
)

// IsBare reports whether a source begins with a well-known host and no scheme.
// That may be a local path as well, which the caller should prefer if it exists.
func IsBare(source string) bool {
	host, rest, _ := strings.Cut(source, "/")
	return slices.Contains(forges, host) && strings.Contains(strings.Trim(rest, "/"), "/")
}

// Is reports whether a source is written as a repository, be it well or badly.
// An https URL is one only if it cannot be taken for the address of a file, and so is
// an http URL of a server that may go without TLS.
func Is(source string) bool {
	if strings.HasPrefix(source, "git::") || scpLike().MatchString(source) || IsBare(source) {
		return true
	}
	scheme, rest, found := strings.Cut(source, "://")
	switch scheme = strings.ToLower(scheme); {
	case !found:
		return false
	case scheme == "http":
		if u, err := url.Parse(source); err != nil || (fetch.Client{}).Admit(u, nil) != nil {
			return false
		}
	case scheme != "https":
		return slices.Contains([]string{"ssh", "git", "file", "git+ssh", "git+https"}, scheme)
	}
	rest, query, _ := strings.Cut(rest, "?")
	repository, inner, divided := strings.Cut(rest, "//")
	parts := strings.SplitN(strings.TrimSuffix(repository, "/"), "/", 4)
	hasRef := strings.Contains("&"+query, "&ref=")
	switch host := parts[0][strings.LastIndex(parts[0], "@")+1:]; {
	case len(parts) == 1, strings.HasSuffix(repository, ":"): // The second is a URL within a URL.
		return false
	case strings.HasSuffix(strings.TrimSuffix(repository, "/"), ".git"), path.Base(path.Dir(repository)) == "_git":
		return true
	case slices.Contains(forges, strings.ToLower(host)):
		return len(parts) == 3 || len(parts) == 4 && parts[1] != "api" && !forgeFile().MatchString(parts[3]) && (hasRef || divided)
	default:
		// A doubled slash may be a slip in the address of a file.
		return divided && (hasRef || query == "" && path.Ext(inner) == "")
	}
}

// Parse reads URL[//PATH][?ref=REF], and takes any URL for a repository's.
// Errors do not repeat the URL.
func Parse(source string) (Source, error) {
	var s Source
	rest, query, _ := strings.Cut(strings.TrimPrefix(source, "git::"), "?")
	switch {
	case IsBare(rest):
		rest = "https://" + rest
	case filepath.IsAbs(rest):
		rest = "file://" + (&url.URL{Path: "/" + strings.TrimPrefix(filepath.ToSlash(rest), "/")}).EscapedPath()
	}
	if prefix := scpLike().FindString(rest); prefix != "" {
		var repository string
		repository, s.Path = divide("", rest[len(prefix):])
		if repository == "" || strings.HasPrefix(repository, "-") {
			return Source{}, errors.New("the URL names no repository")
		}
		s.Repository = prefix + repository
	} else if err := s.parseURL(rest); err != nil {
		return Source{}, err
	}
	for pair := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(pair, "=")
		// A plus stays one: it is common in versions, and a ref has no spaces.
		ref, err := url.PathUnescape(value)
		switch {
		case pair == "":
		case key != "ref" || err != nil || ref == "" || s.Ref != "":
			return Source{}, errors.New("a git URL takes one parameter, ?ref= with a branch, a tag or a commit")
		default:
			s.Ref = ref
		}
	}
	if s.Path = path.Clean(strings.Trim(s.Path, "/")); s.Path == "." {
		s.Path = ""
	}
	return s, s.check()
}

// FromKCL returns a source as KCL's tools mean it. To them git:// only says that it
// is a repository, which they reach over https. git::git:// stays git's own protocol.
func FromKCL(source string) string {
	if rest, ok := strings.CutPrefix(source, "git://"); ok {
		return "git::https://" + rest
	}
	return source
}

// check is repeated before a fetch, since callers may set Ref and Path.
func (s Source) check() error {
	if badRef().MatchString(s.Ref) {
		return fmt.Errorf("%q is not the name of a branch, a tag or a commit", s.Ref)
	}
	if s.Path != "" && !filepath.IsLocal(s.Path) {
		return fmt.Errorf("the path %q leads outside the repository", s.Path)
	}
	return nil
}

func (s *Source) parseURL(text string) error {
	u, err := url.Parse(strings.TrimPrefix(text, "git+"))
	// A host that ends in a colon is a user whose password begins with a slash.
	if err != nil || u.Opaque != "" || strings.Contains(text, "#") || strings.HasSuffix(u.Host, ":") {
		return errors.New("the URL is not valid; special characters in it must be percent-encoded")
	}
	password, _ := u.User.Password()
	switch u.Scheme {
	case "https", "http":
		s.credential, u.User = fetch.Credential{Username: u.User.Username(), Password: password}, nil
	case "ssh", "git", "file":
		if password != "" {
			return fmt.Errorf("a password cannot be used with %s://", u.Scheme)
		}
	default:
		return errors.New("a git URL begins with https://, http://, ssh://, git://, file:// or USER@HOST and a colon")
	}
	if u.Scheme != "file" && !sshName().MatchString(u.Hostname()) || u.User != nil && !sshName().MatchString(u.User.Username()) {
		return errors.New("the URL's host or user is not valid")
	}
	u.Path, s.Path = divide(strings.ToLower(u.Host), u.Path)
	if u.RawPath = ""; u.Path == "" {
		return errors.New("the URL names no repository")
	}
	s.Repository = u.String()
	return nil
}

// divide cuts a URL's path into the repository's and the one within it.
func divide(host, whole string) (repository, inner string) {
	if repository, inner, ok := strings.Cut(whole, "//"); ok {
		return repository, inner
	}
	if repository, inner, ok := strings.Cut(whole, ".git/"); ok {
		return repository + ".git", inner
	}
	// GitLab's groups nest, so there the length tells nothing.
	if parts := strings.SplitN(whole, "/", 4); len(parts) == 4 && (host == "github.com" || host == "bitbucket.org") {
		return strings.Join(parts[:3], "/"), parts[3]
	}
	return strings.TrimSuffix(whole, "/"), ""
}
