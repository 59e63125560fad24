//go:build mage

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// Fuzz runs each fuzz target for 30s, or for -each=DURATION; -only=REGEXP picks some.
func (Test) Fuzz(ctx context.Context, each, only *string) error {
	duration, pattern := "30s", "^Fuzz"
	if each != nil {
		duration = *each
	}
	if only != nil {
		pattern = *only
	}
	return eachModule(func(dir string) error {
		targets, err := fuzzTargets(ctx, dir, pattern)
		// Go fuzzes one target at a time.
		for _, t := range targets {
			err = errors.Join(err, run(ctx, dir, nil, "go", "test", "-run=^$", "-fuzz=^"+t.name+"$", "-fuzztime="+duration, t.pkg))
		}
		return err
	})
}

type fuzzTarget struct{ pkg, name string }

func fuzzTargets(ctx context.Context, dir, pattern string) ([]fuzzTarget, error) {
	list := exec.CommandContext(ctx, "go", "test", "-list="+pattern, "./...")
	list.Dir, list.Stderr = dir, os.Stderr
	out, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot list the fuzz targets of %s: %w", dir, err)
	}
	var (
		targets []fuzzTarget
		names   []string
	)
	// A package's line follows the names that it holds.
	for line := range strings.Lines(string(out)) {
		switch words := strings.Fields(line); {
		case len(words) == 1 && strings.HasPrefix(words[0], "Fuzz"):
			names = append(names, words[0])
		case len(words) > 1 && words[0] == "ok":
			for _, name := range names {
				targets = append(targets, fuzzTarget{words[1], name})
			}
			names = nil
		}
	}
	return targets, nil
}
