package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/tools/internal/render/project"
)

// secretsAmong returns the values of the flags and the arguments that are named as credentials are.
func secretsAmong(args []string) *conceal.Set {
	secrets := &conceal.Set{}
	for i, arg := range args {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(arg, "--argument="), "-D"), "=")
		if arg == "--password" && i+1 < len(args) {
			value = args[i+1]
		}
		if conceal.IsCredential(name) {
			secrets.Add(value)
		}
	}
	return secrets
}

// withoutPassword returns an error about a flag without the password that may be joined to it, as in -pPASSWORD.
func withoutPassword(_ *cobra.Command, err error) error {
	quotes := regexp.MustCompile(`(?s)^(unknown shorthand flag: '[pPu]') in .*|^(unknown flag: --password)[^-].*`)
	if usage, ok := errors.AsType[diag.UsageError](err); ok {
		return usage
	}
	switch text := err.Error(); {
	case strings.Contains(text, `for "--password-stdin" flag`):
		return usagef("--password-stdin takes no value")
	case quotes.MatchString(text):
		return diag.UsageError(quotes.ReplaceAllString(text, "$1$2"))
	}
	return err
}

// checkLogins refuses USER:PASSWORD@HOST, which would be taken for a path, and so be printed or made a folder.
func checkLogins(args []string) error {
	for i, arg := range args {
		if !strings.Contains(arg, "@") || i > 0 && args[i-1] == "--password" || strings.HasPrefix(arg, "--password=") {
			continue
		}
		if strings.HasPrefix(arg, "--") {
			_, arg, _ = strings.Cut(arg, "=")
		}
		login := regexp.MustCompile(`^\w[\w.-]*:[^:/\\][^/\\]*@`)
		// These are a context, an image and a repository on a host for ssh.
		other := regexp.MustCompile(`^cluster:|@sha256:|^[^@]*\.git@`)
		if _, err := os.Lstat(arg); err != nil && login.MatchString(arg) && !other.MatchString(arg) {
			return usagef("an address with a login needs a scheme, such as https:// or oci://")
		}
	}
	return nil
}

// loginFlags are the ways to give a login.
type loginFlags struct {
	given fetch.Credential
	env   project.Login
	stdin bool
}

// register ends the help of the variables with kept, and that of the values with once.
func (f *loginFlags) register(cmd *cobra.Command, kept, once string) {
	flags := cmd.Flags()
	flags.StringVar(&f.env.UsernameEnv, "username-env", "", "read the user name from `VARIABLE`"+kept)
	flags.StringVar(&f.env.PasswordEnv, "password-env", "", "read the password from `VARIABLE`"+kept)
	flags.StringVar(&f.given.Username, "username", "", "log in as `USER`"+once)
	flags.StringVar(&f.given.Password, "password", "", "log in with `PASSWORD`"+once)
	flags.BoolVar(&f.stdin, "password-stdin", false, "read the password from stdin")
}

// complete gives a credential the password on stdin, if the flags ask for that.
func (f *loginFlags) complete(cmd *cobra.Command, c *fetch.Credential) error {
	if !f.stdin {
		return nil
	}
	password, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), 1<<16))
	if err != nil {
		return fmt.Errorf("cannot read the password: %w", err)
	}
	c.Password = strings.TrimRight(string(password), "\r\n")
	return nil
}
