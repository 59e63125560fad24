// Command cmddocs writes the command reference from the commands' own help.
package main

//go:generate go run . ../../../../docs/reference/commands.md

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weft/weft/tools/internal/cli"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: cmddocs FILE")
	}
	if err := os.WriteFile(os.Args[1], []byte(reference(cli.NewCommand())), 0o644); err != nil {
		log.Fatal(err)
	}
}

func reference(root *cobra.Command) string {
	var b strings.Builder
	b.WriteString("<!-- Generated from the commands' help by `go generate ./tools/...`. DO NOT EDIT. -->\n\n")
	fmt.Fprintf(&b, "# Commands\n\n%s\n\n| Command | Job |\n|---|---|\n", root.Long)
	commands := runnable(root)
	for _, cmd := range commands {
		fmt.Fprintf(&b, "| [`%s`](#%s) | %s |\n", cmd.CommandPath(), strings.ReplaceAll(cmd.CommandPath(), " ", "-"), cmd.Short)
	}
	b.WriteString("\n`weft completion bash|zsh|fish|powershell` prints a completion script for that shell.\n")
	for _, cmd := range commands {
		writeCommand(&b, cmd)
	}
	return b.String()
}

// runnable returns the commands at any depth under parent.
func runnable(parent *cobra.Command) []*cobra.Command {
	var all []*cobra.Command
	for _, cmd := range parent.Commands() {
		if cmd.Runnable() && !cmd.Hidden {
			all = append(all, cmd)
		}
		all = append(all, runnable(cmd)...)
	}
	return all
}

func writeCommand(b *strings.Builder, cmd *cobra.Command) {
	fmt.Fprintf(b, "\n## %s\n\n```\n%s\n```\n\n%s\n", cmd.CommandPath(), cmd.UseLine(), cmd.Long)
	if cmd.HasAvailableLocalFlags() {
		b.WriteString("\n| Flag | Meaning |\n|---|---|\n")
		cell := strings.NewReplacer("|", `\|`)
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if f.Hidden {
				return
			}
			operand, usage := pflag.UnquoteUsage(f)
			name := strings.TrimSpace("--" + f.Name + " " + operand)
			if f.Shorthand != "" {
				name = "-" + f.Shorthand + ", " + name
			}
			fmt.Fprintf(b, "| `%s` | %s |\n", cell.Replace(name), cell.Replace(usage))
		})
	}
	if cmd.HasExample() {
		b.WriteString("\n```sh\n")
		for line := range strings.Lines(cmd.Example) {
			b.WriteString(strings.TrimPrefix(line, "  "))
		}
		b.WriteString("\n```\n")
	}
}
