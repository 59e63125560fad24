package oci

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	"golang.org/x/mod/semver"
	"oras.land/oras-go/v2/registry"

	"github.com/weft/weft/internal/fetch"
)

// A Reference names an artifact. With neither tag nor digest, it names the highest version.
type Reference struct {
	Host       string // With its port, if any.
	Repository string
	// Tag may hold a plus, which stands for an underscore as it does in Helm.
	Tag string
	// Digest, if set, decides the content whatever the tag.
	Digest digest.Digest

	credential fetch.Credential // From the URL.
}

// Is reports whether a source begins with oci://.
func Is(source string) bool { return strings.HasPrefix(strings.ToLower(source), "oci://") }

// Parse reads oci://HOST[:PORT]/REPOSITORY[:TAG][@DIGEST], where ?tag=TAG may
// stand for :TAG. Errors do not repeat the URL.
func Parse(source string) (Reference, error) {
	u, err := url.Parse(source)
	if err != nil || !Is(source) || u.Fragment != "" {
		return Reference{}, errMalformed
	}
	password, _ := u.User.Password()
	ref := Reference{Host: strings.ToLower(u.Host), credential: fetch.Credential{Username: u.User.Username(), Password: password}}
	name, sum, hasDigest := strings.Cut(strings.Trim(u.Path, "/"), "@")
	var hasTag bool
	ref.Repository, ref.Tag, hasTag = strings.Cut(name, ":")
	if u.RawQuery != "" {
		query, err := url.ParseQuery(strings.ReplaceAll(u.RawQuery, "+", "%2B"))
		if err != nil || len(query) != 1 || len(query["tag"]) != 1 {
			return Reference{}, errors.New("an oci:// URL takes one parameter, ?tag=")
		}
		if hasTag && ref.Tag != query.Get("tag") {
			return Reference{}, errors.New("the URL names two different tags")
		}
		ref.Tag, hasTag = query.Get("tag"), true
	}
	// What seems a digest may be the end of a password, so it is not quoted.
	if ref.Digest = digest.Digest(sum); hasDigest && ref.Digest.Validate() != nil {
		return Reference{}, errors.New("what follows the @ must be sha256: and 64 hexadecimal digits")
	}
	if hasTag && ref.Tag == "" {
		return Reference{}, errors.New("the tag is empty")
	}
	if ref.Host == "docker.io" && ref.Repository != "" && !strings.Contains(ref.Repository, "/") {
		ref.Repository = "library/" + ref.Repository
	}
	return ref, ref.check()
}

var errMalformed = errors.New("write oci://HOST/REPOSITORY, with the repository in lower case, and optionally :TAG or @DIGEST")

// check is repeated before a pull, since callers may set the fields.
func (r Reference) check() error {
	name := registry.Reference{Registry: r.Host, Repository: r.Repository, Reference: r.wireTag()}
	if name.ValidateRegistry() != nil || name.ValidateRepository() != nil {
		return errMalformed
	}
	if r.Tag != "" && name.ValidateReferenceAsTag() != nil {
		return fmt.Errorf("%q is not a valid tag", r.Tag)
	}
	return nil
}

func (r Reference) wireTag() string { return strings.ReplaceAll(r.Tag, "+", "_") }

// String returns the reference without credentials. A tag is shown in place of a digest.
func (r Reference) String() string {
	switch name := "oci://" + r.Host + "/" + r.Repository; {
	case r.Tag != "":
		return name + ":" + r.Tag
	case r.Digest != "":
		return name + "@" + r.Digest.String()
	default:
		return name
	}
}

// Highest returns the tag with the highest semantic version, pre-releases
// included, or "". A lone number is no version: it is as likely a date or a commit.
func Highest(tags []string) string {
	version := func(tag string) string { return "v" + strings.ReplaceAll(strings.TrimPrefix(tag, "v"), "_", "+") }
	tags = slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return !strings.Contains(tag, ".") || !semver.IsValid(version(tag)) })
	if len(tags) == 0 {
		return ""
	}
	return slices.MaxFunc(tags, func(a, b string) int { return cmp.Or(semver.Compare(version(a), version(b)), cmp.Compare(a, b)) })
}
