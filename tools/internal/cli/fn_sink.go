package cli

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/pipeline"
	"github.com/weft/weft/internal/document"
)

const fnSinkHelp = `Write the resources on stdin to a new folder, as kpt fn sink does.

Stdin holds a ResourceList, a List or YAML documents. Each resource goes to the
file that its path annotation names, or else to [NAMESPACE/]KIND_NAME.yaml.
The folder appears with all of its files, or not at all.`

func newFnSinkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sink DIR",
		Short: "Write the resources on stdin to a new folder",
		Long:  fnSinkHelp,
		Example: `  # Split a stream into a file for each resource
  weft fn sink app < all.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return runFnSink(cmd, args[0]) },
	}
}

func runFnSink(cmd *cobra.Command, dir string) error {
	if dir == "" {
		return usagef("name a new folder")
	}
	if err := checkNew(dir); err != nil {
		return err
	}
	result, err := receive(cmd)
	if err == nil {
		err = result.Settle()
	}
	if err != nil {
		return err
	}
	files, err := result.Files()
	if err != nil {
		return err
	}
	return writeCopy(dir, kptfile.NewFolder(""), files)
}

func receive(cmd *cobra.Command) (*pipeline.Result, error) {
	data, err := document.ReadAll(cmd.InOrStdin())
	if err != nil {
		return nil, fmt.Errorf("cannot read the input: %w", err)
	}
	// That is what a failed command leaves in a pipe.
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("stdin is empty; to pass no resources, give a ResourceList without items")
	}
	return pipeline.Receive(data)
}
