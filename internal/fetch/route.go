package fetch

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// A Route sends downloads to mirrors, and adds headers. It applies anew to each redirect.
type Route struct {
	// Rewrites replace the longest matching prefix of a URL, once. A mirror may be plain HTTP.
	Rewrites map[string]string
	Headers  []HeaderRule
}

// A HeaderRule adds headers to the requests whose URL, once rewritten, it matches.
type HeaderRule struct {
	Match  *regexp.Regexp
	Header http.Header
}

// Format keeps the headers, which may be credentials, out of whatever prints the rule.
func (HeaderRule) Format(f fmt.State, _ rune) { fmt.Fprint(f, "<headers>") }

// secret tells sets of headers apart for the cache.
func (r Route) secret() string {
	var b strings.Builder
	for _, rule := range r.Headers {
		fmt.Fprintf(&b, "%q%q", rule.Match, rule.Header)
	}
	return b.String()
}

// canonical spells a URL so that neither a login, a query nor dots can pass for another server or folder.
func canonical(u *url.URL) string {
	resolved := u.ResolveReference(&url.URL{Path: "/" + strings.TrimLeft(u.Path, "/"), RawQuery: u.RawQuery})
	if resolved.Path == u.Path {
		resolved.RawPath = u.RawPath
	}
	resolved.User, resolved.Host = nil, strings.ToLower(u.Host)
	return resolved.String()
}

// rewrite returns the URL at a mirror, or nil if there is none.
func (r Route) rewrite(u *url.URL) *url.URL {
	address, longest := canonical(u), 0
	var mirrored *url.URL
	for from, to := range r.Rewrites {
		prefix, err := url.Parse(from)
		if err != nil {
			continue
		}
		if rest, ok := strings.CutPrefix(address, canonical(prefix)); ok && len(from) > longest {
			mirrored, _ = url.Parse(to + rest) // What is no URL is no mirror.
			longest = len(from)
		}
	}
	return mirrored
}

// headed returns a request with the route's headers. They are added below the client, which would copy its own to the target of a redirect.
func (r Route) headed(ctx context.Context, req *http.Request) *http.Request {
	added := http.Header{}
	for _, rule := range r.Headers {
		if rule.Match.MatchString(canonical(req.URL)) {
			for name, values := range rule.Header {
				added[name] = append(added[name], values...)
			}
		}
	}
	req = req.Clone(ctx)
	maps.Copy(req.Header, added)
	return req
}
