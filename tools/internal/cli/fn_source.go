package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/functions/pipeline"
)

const fnSourceHelp = `Print the resources of a folder or a file as a ResourceList, as kpt fn source does.

It reads Kptfiles and YAML and JSON files, also those of subpackages, but for
what a .krmignore hides. Each item is annotated with its file and its place
there, so that weft fn sink or kpt fn sink can write it back.`

func newFnSourceCommand() *cobra.Command {
	var (
		out    outputFlags
		config string
	)
	cmd := &cobra.Command{
		Use:   "source [DIR|FILE]",
		Short: "Print the resources of a folder for a function",
		Long:  fnSourceHelp,
		Example: `  # Run two functions, and write the result to a new folder
  weft fn source app |
    weft fn eval - -i set-namespace -- namespace=dev |
    weft fn eval - -i set-labels -- tier=web |
    weft fn sink dev`,
		Args: cobra.MaximumNArgs(1),
	}
	cmd.Flags().StringVarP(&out.output, "output", "o", wrapped, "print a ResourceList or plain YAML: `stdout|unwrap`")
	cmd.Flags().StringVar(&config, "fn-config", "", "take the list's functionConfig from `FILE`")
	refuseMetaFlag(cmd, "")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !out.prints() {
			return usagef("--output must be stdout or unwrap, not %q", out.output)
		}
		_, result, err := readSource(append(args, ".")[0])
		if err != nil {
			return err
		}
		document, err := readConfig(config)
		if err != nil {
			return err
		}
		return out.print(cmd.OutOrStdout(), result, document)
	}
	return cmd
}

func readSource(name string) (*kptfile.Tree, *pipeline.Result, error) {
	tree, err := kptfile.ReadFolder(name, false)
	if err != nil {
		return nil, nil, err
	}
	result, err := pipeline.Source(tree)
	return tree, result, err
}

// readConfig returns nil for no name.
func readConfig(name string) (*krm.Document, error) {
	if name == "" {
		return nil, nil
	}
	stream, _, err := kptfile.ReadConfig(name)
	if err != nil {
		return nil, err
	}
	document, err := stream.Document(krm.Placed{Item: stream.Items()[0]})
	return &document, err
}

// refuseMetaFlag adds a flag that kpt has retired, with the answer that kpt gives.
func refuseMetaFlag(cmd *cobra.Command, shorthand string) {
	const name = "include-meta-resources"
	given := cmd.Flags().BoolP(name, shorthand, false, "")
	cmd.Flags().Lookup(name).Hidden = true
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *given {
			return errors.New("leave out --" + name + ": Kptfiles and configs are always included")
		}
		return nil
	}
}
