package fetch

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/weft/weft/internal/confine"
	"github.com/weft/weft/internal/fetch/cache"
	"github.com/weft/weft/internal/fetch/unpack"
)

// A Policy says when to ask what a tag, a branch or a URL stands for. A fetch
// with a pin asks nothing, and uses the network only if the content is not cached.
type Policy int

const (
	// PreferCache asks once, and works offline afterwards.
	PreferCache Policy = iota
	// Refresh asks each time, and fails if the server cannot be reached. Only
	// when the network is turned off does it take the last answer.
	Refresh
)

// A Client says how to fetch. It holds no state, so it can be copied and shared,
// and the zero value is ready for use.
type Client struct {
	// Options limit each transfer.
	Options Options
	// Unpack limits each archive and repository.
	Unpack      unpack.Options
	Credentials Credentials
	Policy      Policy
	// CacheDir overrides the folder that [cache.Open] would choose.
	CacheDir string
	// Offline forbids the network, as WEFT_OFFLINE=1 does.
	Offline bool
	// PlainHTTP lists the servers, as HOST[:PORT] or "*", that are used without
	// TLS. WEFT_PLAIN_HTTP adds to it, with commas between.
	PlainHTTP []string
	// Logins lists files in Docker's format, which are searched for a registry's
	// credentials before Helm's and Docker's own.
	Logins []string
}

// Cache opens the client's cache.
func (c Client) Cache() (*cache.Cache, error) { return cache.Open(c.CacheDir) }

// Online returns [ErrOffline] if the network is forbidden. It errs on the side of that.
func (c Client) Online(ctx context.Context) error {
	if confine.Is(ctx) {
		return &confine.Refusal{Need: confine.Network, Err: Errorf(ErrOffline, "it is not in the cache, and the folder is not trusted to use the network")}
	}
	if c.Offline || !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(os.Getenv("WEFT_OFFLINE"))) {
		return ErrOffline
	}
	return nil
}

// IsPlainHTTP reports whether the user chose to do without TLS for a server.
func (c Client) IsPlainHTTP(host string) bool {
	return slices.ContainsFunc(slices.Concat(c.PlainHTTP, strings.Split(os.Getenv("WEFT_PLAIN_HTTP"), ",")), func(listed string) bool {
		listed = strings.TrimSpace(listed)
		return listed == "*" || strings.EqualFold(listed, host)
	})
}

// Admit refuses an http URL, unless the user chose that for its server or it is on
// this machine. from, if not nil, is where the URL was read: a server elsewhere cannot
// have this machine's own services asked.
func (c Client) Admit(u, from *url.URL) error {
	ownMachine := IsLoopback(u.Host) && (from == nil || from.Host == "" || IsLoopback(from.Host))
	if u.Scheme != "http" || ownMachine || c.IsPlainHTTP(u.Host) {
		return nil
	}
	return fmt.Errorf("plain http is not used unless WEFT_PLAIN_HTTP lists %s", u.Host)
}

// IsLoopback reports whether HOST[:PORT] names this machine, without asking DNS.
func IsLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	addr, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && addr.IsLoopback()
}

// Resolve returns what a name stands for under the client's policy. An earlier
// answer counts only if cached says that its content is still there. Otherwise
// ask consults the server and caches the content.
func (c Client) Resolve(ctx context.Context, store *cache.Cache, name cache.Name, cached func(value string) bool, ask func() (string, error)) (string, error) {
	if offline := c.Online(ctx); c.Policy == PreferCache || offline != nil {
		if value, ok := store.Recall(name); ok && cached(value) {
			return value, nil
		}
		if offline != nil {
			return "", confine.Note(ctx, offline)
		}
		lock, err := store.Lock(ctx, "name "+name.Key)
		if err != nil {
			return "", err
		}
		defer lock.Close()
		if value, ok := store.Recall(name); ok && cached(value) {
			return value, nil
		}
	}
	value, err := ask()
	if err != nil {
		return "", err
	}
	return value, store.Remember(ctx, name, value)
}

// Tree returns a read-only folder with the content of a tar, tar.gz or zip file.
func (c Client) Tree(ctx context.Context, archive string) (string, error) {
	f, err := os.Open(archive)
	if err != nil {
		return "", err
	}
	defer f.Close()
	d, err := digest.FromReader(f)
	if err != nil {
		return "", err
	}
	return c.TreeOf(ctx, d, func() (string, error) { return archive, nil })
}

// TreeOf is [Client.Tree] for an archive with a known digest. It calls file only
// if the folder is not cached.
func (c Client) TreeOf(ctx context.Context, d digest.Digest, file func() (string, error)) (string, error) {
	store, err := c.Cache()
	if err != nil {
		return "", err
	}
	return store.Tree(ctx, "archive "+d.String(), func(dir string) error {
		archive, err := file()
		if err != nil {
			return err
		}
		return unpack.File(ctx, archive, dir, c.Unpack)
	})
}

// ParseDigest reads sha256:HEX, sha512:HEX, or the bare digits of a SHA-256.
func ParseDigest(text string) (digest.Digest, error) {
	d := digest.Digest(strings.ToLower(text))
	if !strings.Contains(text, ":") {
		d = "sha256:" + d
	}
	if d.Validate() != nil {
		return "", fmt.Errorf("%q is not a digest, which is sha256: and 64 hexadecimal digits", text)
	}
	return d, nil
}

// AdmitFrom is [Client.Admit] for a URL that was read in a repository, which is
// given as a URL or as an address such as git@host:path.
func (c Client) AdmitFrom(rawURL, repository string) error {
	u, err := url.Parse(rawURL)
	if err != nil {
		return nil //nolint:nilerr // Get words this error, without the URL's credentials.
	}
	from, err := url.Parse(repository)
	if err != nil || from.Opaque != "" {
		from = &url.URL{Host: "elsewhere"}
	}
	return c.Admit(u, from)
}
