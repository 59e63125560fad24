package oci

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/weft/weft/internal/fetch"
)

// A login is the credential for a registry. The zero value is anonymous.
type login struct {
	credential auth.Credential
	secret     string // For the cache.
	file       string // Where it was found, unless it was given.
	unreadable string // A file or its helper that failed, which matters only if access is refused.
}

// login takes the first credential of the URL, the client, its files, Helm and Docker. Helm
// comes before Docker as it does in Helm itself.
func (r *remote) login(ctx context.Context) login {
	r.loginOnce.Do(func() {
		if given := cmp.Or(r.ref.credential, r.client.Credentials.For(r.ref.Host)); given != (fetch.Credential{}) {
			r.found = login{credential: auth.Credential{Username: given.Username, Password: given.Password}, secret: given.Secret()}
			return
		}
		ctx, cancel := context.WithTimeout(ctx, r.client.Options.WithDefaults().Silence)
		defer cancel()
		for _, file := range slices.Concat(r.client.Logins, configFiles()) {
			// The errors are not passed on, since they may quote what they could not decode.
			cred, err := stored(ctx, file, r.ref.Host)
			if err != nil {
				r.found.unreadable = file
			} else if cred != auth.EmptyCredential {
				// Helpers hand out a new token each time, so the account stands for it.
				r.found = login{credential: cred, secret: "stored " + file + " " + cred.Username, file: file}
				return
			}
		}
	})
	return r.found
}

func stored(ctx context.Context, file, host string) (auth.Credential, error) {
	store, err := credentials.NewStore(file, credentials.StoreOptions{})
	if err != nil {
		return auth.EmptyCredential, err
	}
	return credentials.Credential(store)(ctx, registry.Reference{Registry: host}.Host())
}

// configFiles lists Helm's file and Docker's, as far as they have a place.
func configFiles() []string {
	under := func(dir string, elem ...string) string {
		if dir == "" {
			return ""
		}
		return filepath.Join(dir, filepath.Join(elem...))
	}
	home, _ := os.UserHomeDir() // Without a home, only the variables count.
	settings := under(home, ".config")
	switch runtime.GOOS {
	case "darwin":
		settings = under(home, "Library", "Preferences")
	case "windows":
		settings = os.Getenv("APPDATA")
	}
	helmHome := cmp.Or(os.Getenv("HELM_CONFIG_HOME"), under(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), settings), "helm"))
	helm := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), under(helmHome, "registry", "config.json"))
	docker := under(cmp.Or(os.Getenv("DOCKER_CONFIG"), under(home, ".docker")), "config.json")
	return slices.DeleteFunc([]string{helm, docker}, func(file string) bool { return file == "" })
}

// refusal allows that registries answer alike for a private repository and a missing one.
func (l login) refusal(host string) error {
	switch {
	case l.file != "":
		return fetch.Errorf(fetch.ErrDenied, "the registry refused the credentials from %s", l.file)
	case l.credential != auth.EmptyCredential:
		return fetch.Errorf(fetch.ErrDenied, "the registry refused the credentials")
	case l.unreadable != "":
		return fetch.Errorf(fetch.ErrDenied, "the registry needs credentials, and %s is not valid or its credential helper failed", l.unreadable)
	default:
		return fetch.Errorf(fetch.ErrDenied, "the repository needs credentials, or does not exist; run docker login %s or helm registry login %[1]s", host)
	}
}
