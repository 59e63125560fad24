// Command cmddocs writes the command reference from the commands' own help.
package main

//go:generate go run . ../../../../docs/reference/commands.md

import (
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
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
	commands := leaves(root)
	for _, cmd := range commands {
		fmt.Fprintf(&b, "| [`%s`](#%s) | %s |\n", cmd.CommandPath(), strings.ReplaceAll(cmd.CommandPath(), " ", "-"), cmd.Short)
	}
	b.WriteString("\n`weft completion bash|zsh|fish|powershell` prints a completion script.\n")
	shared := sharedFlags(commands)
	for _, cmd := range commands {
		writeCommand(&b, cmd, shared)
	}
	b.WriteString("\n## Shared flags\n")
	writeFlags(&b, slices.SortedFunc(maps.Values(shared), func(x, y flag) int { return strings.Compare(x.name, y.name) }))
	for _, topic := range root.Commands() {
		if topic.IsAdditionalHelpTopicCommand() {
			fmt.Fprintf(&b, "\n## weft help %s\n\n```\n%s\n```\n", topic.Name(), topic.Long)
		}
	}
	return b.String()
}

// leaves returns the commands at any depth under parent that hold no others.
func leaves(parent *cobra.Command) []*cobra.Command {
	var all []*cobra.Command
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() && !cmd.HasSubCommands() {
			all = append(all, cmd)
		}
		all = append(all, leaves(cmd)...)
	}
	return all
}

func writeCommand(b *strings.Builder, cmd *cobra.Command, shared map[string]flag) {
	fmt.Fprintf(b, "\n## %s\n\n`%s`\n\n%s\n", cmd.CommandPath(), cmd.UseLine(), strings.TrimSpace(cmd.Short+".\n"+cmd.Long))
	if cmd.HasExample() {
		b.WriteString("\n```sh\n")
		for line := range strings.Lines(cmd.Example) {
			b.WriteString(strings.TrimPrefix(line, "  "))
		}
		b.WriteString("\n```\n")
	}
	var own []flag
	var names []string
	for _, f := range flags(cmd) {
		if shared[f.name] == f {
			names = append(names, "`--"+f.name+"`")
		} else {
			own = append(own, f)
		}
	}
	if len(own) > 0 {
		writeFlags(b, own)
	}
	if len(names) > 0 {
		fmt.Fprintf(b, "\n[Shared flags](#shared-flags): %s.\n", strings.Join(names, ", "))
	}
}

// A flag is a row of a table.
type flag struct{ name, syntax, usage string }

func flags(cmd *cobra.Command) []flag {
	var all []flag
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		operand, usage := pflag.UnquoteUsage(f)
		syntax := strings.TrimSpace("--" + f.Name + " " + operand)
		if f.Shorthand != "" {
			syntax = "-" + f.Shorthand + ", " + syntax
		}
		if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, f.DefValue) {
			usage += " (default `" + f.DefValue + "`)"
		}
		all = append(all, flag{f.Name, syntax, usage})
	})
	return all
}

// sharedFlags returns the commonest meaning of each name, if three or more commands have it.
func sharedFlags(commands []*cobra.Command) map[string]flag {
	shared, uses := map[string]flag{}, map[flag]int{}
	for _, cmd := range commands {
		for _, f := range flags(cmd) {
			if uses[f]++; uses[f] >= 3 && uses[f] > uses[shared[f.name]] {
				shared[f.name] = f
			}
		}
	}
	return shared
}

func writeFlags(b *strings.Builder, rows []flag) {
	b.WriteString("\n| Flag | Meaning |\n|---|---|\n")
	cell := strings.NewReplacer("|", `\|`)
	for _, f := range rows {
		fmt.Fprintf(b, "| `%s` | %s |\n", cell.Replace(f.syntax), cell.Replace(f.usage))
	}
}
