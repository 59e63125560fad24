package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const maxRedirects = 10

var errRedirect = errors.New("refused a redirect")

// HTTP returns a client to use within [Options.Retry]. Network faults, silence and the statuses that may
// pass come back as [Passing] errors. It reads the environment each time, where the default transport reads it once.
func (opts Options) HTTP() (*http.Client, error) {
	roots, err := trustedRoots()
	if err != nil {
		return nil, err
	}
	proxy := httpproxy.FromEnvironment().ProxyFunc()
	return &http.Client{
		CheckRedirect: checkRedirect,
		Transport: watchful{opts: opts.WithDefaults(), next: &http.Transport{
			Proxy:             func(req *http.Request) (*url.URL, error) { return proxy(req.URL) },
			TLSClientConfig:   &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
			ForceAttemptHTTP2: true,
			IdleConnTimeout:   30 * time.Second,
		}},
	}, nil
}

// trustedRoots returns nil for the system's roots alone. Go reads SSL_CERT_FILE
// itself only on some systems, and says nothing if the file is of no use.
func trustedRoots() (*x509.CertPool, error) {
	name := os.Getenv("SSL_CERT_FILE")
	if name == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("SSL_CERT_FILE: %w", Scrub(err))
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("SSL_CERT_FILE: %s holds no PEM certificate", name)
	}
	return roots, nil
}

func checkRedirect(req *http.Request, via []*http.Request) error {
	if req.URL.Scheme != "https" && req.URL.Scheme != via[len(via)-1].URL.Scheme {
		return fmt.Errorf("%w to %s, which is not https", errRedirect, Redact(req.URL.String()))
	}
	if len(via) > maxRedirects {
		return fmt.Errorf("%w after %d others", errRedirect, maxRedirects)
	}
	// The referrer would hand the query to the next server.
	req.Header.Del("Referer")
	// Credentials follow a redirect to the same server, and to no other.
	if first := via[0].URL; req.URL.Host == first.Host && req.URL.Scheme == first.Scheme && req.URL.User == nil {
		req.URL.User = first.User
	}
	return nil
}
