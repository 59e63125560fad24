package engines

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"strings"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/git"
)

// credentialsPrefix begins the variables that override a config's credentials.
const credentialsPrefix = "KCL_SRC_"

// Credentials are a login for one server, and serve a source and its
// dependencies alike. Without a URL they are for the server of the source.
type Credentials struct {
	URL      string `yaml:"url"`
	Username string `yaml:"username"`
	Password string `yaml:"password"`
}

// Format keeps credentials out of whatever prints them.
func (Credentials) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "(credentials)") }

// clientFor returns a client that shares nothing changeable with another's.
func (e *Engines) clientFor(p Program, source string) (fetch.Client, error) {
	client := e.fetch
	if p.Insecure {
		client.PlainHTTP = []string{"*"}
	}
	hostPassword := os.Getenv(credentialsPrefix + "PASSWORD")
	login := fetch.Credential{
		Username: cmp.Or(os.Getenv(credentialsPrefix+"USERNAME"), p.Credentials.Username),
		Password: cmp.Or(hostPassword, p.Credentials.Password),
	}
	if login == (fetch.Credential{}) {
		return client, nil
	}
	server := cmp.Or(os.Getenv(credentialsPrefix+"URL"), p.Credentials.URL)
	if server == "" {
		// The host's own password does not follow a source to any server it may name.
		if kind := p.kind(); kind == inlineSource || kind == localSource || hostPassword != "" && !git.IsBare(source) {
			return client, nil
		}
		server = source
	}
	host := hostOf(server)
	if host == "" {
		return client, errors.New("the url of the credentials names no server")
	}
	client.Credentials = fetch.Credentials{}
	maps.Copy(client.Credentials, e.fetch.Credentials)
	client.Credentials[host] = login
	return client, nil
}

// hostOf returns the HOST[:PORT] of an address that may lack its scheme.
func hostOf(address string) string {
	address = strings.TrimPrefix(strings.TrimSpace(address), "git::")
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Host
}
