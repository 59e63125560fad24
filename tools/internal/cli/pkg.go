package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

func newPkgCommand() *cobra.Command {
	return newGroup("pkg", "Manage kpt packages",
		newPkgInitCommand(), newPkgGetCommand(), newPkgTreeCommand(), newPkgDiffCommand(), newPkgUpdateCommand(), newPkgVariantsCommand())
}

// splitRef reads [DIR][@REF]. A folder's own name may hold an @.
func splitRef(target string) (dir, ref string, err error) {
	at := strings.LastIndex(target, "@")
	if _, err := os.Stat(target); err == nil || at < 0 {
		return target, "", nil
	}
	if at == len(target)-1 {
		return "", "", usagef("a branch, a tag or a commit must follow the @")
	}
	return cmp.Or(target[:at], "."), target[at+1:], nil
}
