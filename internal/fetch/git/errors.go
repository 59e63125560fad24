package git

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/cache"
	"github.com/weft/weft/internal/lazy"
)

// Git exits with 128 whatever went wrong, so its words have to tell. They are
// those of git, curl and OpenSSH in the C locale.
var (
	full      = lazy.Regexp(`(?i)no space left on device|out of diskspace|quota exceeded|file too large|failed to write new configuration`)
	denied    = lazy.Regexp(`(?i)authentication failed|could not read (username|password)|permission denied \(|returned error: 40[13]`)
	absent    = lazy.Regexp(`(?i)repository (\S+ )?not found|does not appear to be a git repository|repository not exported`)
	untrusted = lazy.Regexp(`(?i)certificate (verif|problem)|SSL: `)
	hopeless  = lazy.Regexp(`(?i)could not resolve|host key verification failed`)
	passing   = lazy.Regexp(`(?i)(failed|unable|couldn't) (to )?connect|connection (refused|reset|closed)|timed out|unreachable|no route|` +
		`early EOF|RPC failed|empty reply|recv failure|CONNECT tunnel|from proxy|returned error: (408|429|5\d\d)`)

	// noise is progress, what the server chose to say, and git's standing advice.
	noise = lazy.Regexp(`^(remote:|hint:|warning:|From |Please make sure|and the repository exists)|\d+% \(`)
	// A URL may have gained credentials from the user's insteadOf settings, or be a proxy's.
	anyURL = lazy.Regexp(`\w+://[^\s']+`)
)

// ErrNoRepository is the [fetch.ErrNotFound] of a whole repository, as against that of a ref or a folder.
var ErrNoRepository = fetch.Errorf(fetch.ErrNotFound, "there is no such repository, or it is private")

// explain turns git's standard error into one line with a reason.
func (r *remote) explain(stderr string) error {
	var lines []string
	for _, line := range strings.FieldsFunc(stderr, unicode.IsControl) {
		if line = strings.TrimSpace(line); line != "" && !noise().MatchString(line) {
			lines = append(lines, strings.TrimPrefix(line, "fatal: "))
		}
	}
	said := anyURL().ReplaceAllStringFunc(strings.Join(lines[max(0, len(lines)-4):], "; "), fetch.Redact)
	if password := r.credential.Password; password != "" {
		said = strings.ReplaceAll(said, password, "...")
	}
	switch {
	// Git goes on to report a broken connection, which is not the cause.
	case full().MatchString(said):
		return fmt.Errorf("%w: %s", cache.ErrNoRoom, said)
	case denied().MatchString(stderr) && r.credential != (fetch.Credential{}):
		return fetch.Errorf(fetch.ErrDenied, "the server refused the credentials")
	case denied().MatchString(stderr):
		return fetch.Errorf(fetch.ErrDenied, "the repository needs credentials that git does not have, or does not exist: %s", said)
	case absent().MatchString(stderr):
		return fmt.Errorf("%w: %s", ErrNoRepository, said)
	case untrusted().MatchString(stderr):
		return fetch.Errorf(fetch.ErrUnreachable, "%s; to trust a private CA, name its PEM file in SSL_CERT_FILE", said)
	case hopeless().MatchString(stderr):
		return fetch.Errorf(fetch.ErrUnreachable, "cannot reach the repository: %s", said)
	case passing().MatchString(stderr):
		return fetch.Passing(fmt.Errorf("cannot reach the repository: %s", said))
	default:
		return fmt.Errorf("git failed: %s", said)
	}
}
