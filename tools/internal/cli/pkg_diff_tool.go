package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/google/shlex"
	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/tools/internal/kpt/upstream"
)

// localSide names the side that is the user's own folder.
const localSide = "local"

// A diffTool is another program that compares folders.
type diffTool struct {
	program, options string
	debug            bool
}

func (t *diffTool) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&t.program, "diff-tool", "", "compare copies of the versions with `PROGRAM` ($KPT_EXTERNAL_DIFF)")
	flags.StringVar(&t.options, "diff-tool-opts", "", "give `OPTIONS` to that program, or else to diff ($KPT_EXTERNAL_DIFF_OPTS)")
	flags.BoolVar(&t.debug, "debug", false, "keep the copies, and say where they are")
}

// command returns the program with its options, or nil if the user asks for none.
func (t *diffTool) command(cmd *cobra.Command) ([]string, error) {
	if !cmd.Flags().Changed("diff-tool") {
		t.program = os.Getenv("KPT_EXTERNAL_DIFF")
	}
	if !cmd.Flags().Changed("diff-tool-opts") {
		t.options = os.Getenv("KPT_EXTERNAL_DIFF_OPTS")
	}
	if t.program == "" && t.options == "" {
		return nil, nil
	}
	options, err := shlex.Split(t.options)
	if err != nil {
		return nil, usagef("the quotes of the diff tool's options are not balanced")
	}
	program, err := exec.LookPath(cmp.Or(t.program, "diff"))
	if err != nil {
		return nil, fmt.Errorf("cannot find the diff tool: %w", err)
	}
	return append([]string{program}, options...), nil
}

// run writes each side to a folder that only the user can read, and gives the folders to a command, if there is one.
func (t *diffTool) run(cmd *cobra.Command, command []string, dir string, sides []side) (err error) {
	stage, err := os.MkdirTemp("", "weft-diff-")
	if err != nil {
		return err
	}
	if !t.debug {
		defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()
	}
	var (
		secrets conceal.Set
		folders []string
	)
	for _, s := range sides {
		folder := filepath.Join(stage, s.name)
		if err := output.Apply(folder, upstream.Tree{}.Edits(s.Tree)); err != nil {
			return err
		}
		for name, data := range s.Files {
			secrets.AddFile(name, data)
		}
		folders = append(folders, folder)
	}
	if t.debug {
		cmd.PrintErrf("Kept %s\n", strings.Join(folders, " "))
	}
	if command == nil {
		return nil
	}
	var stdout, stderr bytes.Buffer
	tool := exec.CommandContext(cmd.Context(), command[0], append(command[1:], folders...)...)
	tool.Stdout, tool.Stderr = &stdout, &stderr
	err = tool.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 { // The folders differ.
		err = nil
	} else if err != nil {
		err = fmt.Errorf("%s failed on %d folders: %w", filepath.Base(command[0]), len(folders), err)
	}
	names := strings.NewReplacer(filepath.Join(stage, localSide), filepath.Clean(dir), stage+string(filepath.Separator), "")
	cmd.PrintErr(secrets.Hide(names.Replace(stderr.String())))
	_, writeErr := io.WriteString(cmd.OutOrStdout(), secrets.Hide(names.Replace(stdout.String())))
	return cmp.Or(err, writeErr)
}
