package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/lazy"
)

// credentialHelper answers git from the environment, and stores nothing.
const credentialHelper = `!f() { if test "$1" = get; then printf 'username=%s\npassword=%s\n' "$WEFT_GIT_USERNAME" "$WEFT_GIT_PASSWORD"; fi; }; f`

// foreign matches the variables that would point git at the repository of a hook
// that runs us, or make it print headers.
var foreign = lazy.Regexp(`^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|` +
	`NAMESPACE|SHALLOW_FILE|GRAFT_FILE|QUARANTINE_PATH|PREFIX|CURL_VERBOSE|TRACE\w*)=`)

// credentialFor prefers a password in the URL to the client's. The client's is
// not sent in the clear unless the user chose that.
func credentialFor(c fetch.Client, s Source) fetch.Credential {
	u, err := url.Parse(s.Repository)
	if err != nil || s.credential.Password != "" {
		return s.credential
	}
	if u.Scheme == "https" || u.Scheme == "http" && (fetch.IsLoopback(u.Host) || c.IsPlainHTTP(u.Host)) {
		return cmp.Or(c.Credentials.For(u.Host), s.credential)
	}
	return s.credential
}

func (r *remote) environment() ([]string, error) {
	env := append(slices.DeleteFunc(os.Environ(), foreign().MatchString),
		"GIT_DIR="+r.scratch.Dir, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
	if _, set := os.LookupEnv("GIT_ALLOW_PROTOCOL"); !set {
		env = append(env, "GIT_ALLOW_PROTOCOL=https:http:ssh:git:file")
	}
	if ca := os.Getenv("SSL_CERT_FILE"); ca != "" && os.Getenv("GIT_SSL_CAINFO") == "" {
		env = append(env, "GIT_SSL_CAINFO="+ca)
	}
	// Settings go after those that the user passes in the same way.
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	set := func(key, value string) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	set("core.hooksPath", os.DevNull)
	set("gc.auto", "0")
	set("maintenance.auto", "false")
	set("fetch.recurseSubmodules", "no")
	set("fetch.unpackLimit", "1") // Only a pack that is kept reports its progress to a pipe.
	if cred := r.credential; cred != (fetch.Credential{}) {
		u, err := url.Parse(r.source.Repository)
		if err != nil || strings.ContainsAny(cred.Username+cred.Password, "\r\n\x00") {
			return nil, errors.New("a user name or a password for git cannot hold a line break")
		}
		// The scope keeps the password from a server to which this one redirects.
		scope := "credential." + u.Scheme + "://" + u.Host
		if cred.Password != "" {
			set("credential.helper", "") // The user's helpers would be told to store it.
		} else {
			set(scope+".username", cred.Username) // They may know this user's password.
		}
		set(scope+".helper", credentialHelper)
		env = append(env, "WEFT_GIT_USERNAME="+cmp.Or(cred.Username, "git"), "WEFT_GIT_PASSWORD="+cred.Password)
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count)), nil
}

// run runs git in the scratch repository, and ends it if it falls silent.
func (r *remote) run(ctx context.Context, stdout io.Writer, args ...string) error {
	program, err := exec.LookPath("git")
	if err != nil {
		return errors.New("git sources need the git command, which is not on PATH; install git 2.31 or later")
	}
	// Git is quiet through the several requests that come before any progress.
	silence := 2 * r.client.Options.WithDefaults().Silence
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(silence, func() { cancel(fetch.Passing(fmt.Errorf("the server sent nothing for %s", silence))) })
	defer watchdog.Stop()

	var stderr tail
	cmd := exec.CommandContext(ctx, program, args...)
	if cmd.Env, err = r.environment(); err != nil {
		return err
	}
	heard := alert(func() { watchdog.Reset(silence) })
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = io.MultiWriter(heard, stdout), io.MultiWriter(heard, &stderr), time.Second
	detach(cmd)
	// A shared ssh connection may outlive git, and hold its pipes open.
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return cmp.Or(context.Cause(ctx), r.explain(cmp.Or(string(stderr), err.Error())))
	}
	return nil
}

// An alert is a writer that only tells of writes.
type alert func()

func (a alert) Write(p []byte) (int, error) {
	a()
	return len(p), nil
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-8<<10):]
	return len(p), nil
}
