package pipeline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/yamllayout"
)

const (
	maxLog = 1 << 20
	// A function may print this much more than four times its input, up to document.MaxBytes.
	maxGrowth = 64 << 20
)

// A capped keeps the first bytes that are written to it.
type capped struct {
	text  bytes.Buffer
	limit int
	// full, if set, is called when bytes are dropped.
	full func()
}

func (c *capped) Write(p []byte) (int, error) {
	room := c.limit - c.text.Len()
	if c.text.Write(p[:min(room, len(p))]); len(p) > room && c.full != nil {
		c.full()
	}
	return len(p), nil
}

type exitError int

func (e exitError) Error() string { return fmt.Sprintf("it exited with code %d", int(e)) }

// runProgram runs an exec function.
func (r *Renderer) runProgram(ctx context.Context, list *krm.List, args []string) error {
	file := ""
	if list.OpenAPI != nil {
		data, err := list.OpenAPI()
		if err == nil {
			file, err = r.schemas.file(data)
		}
		if err != nil { // Most programs want no schema.
			r.logf("warning: %s is empty: %v\n", openAPIVariable, err)
		}
	}
	return exchange(ctx, list, args, openAPIVariable+"="+file)
}

// exchange sends a list to a process, and replaces it by the answer.
func exchange(ctx context.Context, list *krm.List, args []string, env ...string) error {
	input, err := yamllayout.Encode(yamllayout.Portable(resourceList(list.Items, list.Config)), false)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout := &capped{limit: min(4*len(input)+maxGrowth, document.MaxBytes)}
	stdout.full = func() { stop(fmt.Errorf("it printed more than the limit of %d MiB", stdout.limit>>20)) }

	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), stdout, list.Log
	cmd.Env, cmd.WaitDelay = append(os.Environ(), env...), 2*time.Second
	runErr := runGroup(cmd)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	items, results, err := krm.ReadOutput(stdout.text.Bytes())
	list.Results = results
	switch exit, exited := errors.AsType[*exec.ExitError](runErr); {
	case exited && exit.ExitCode() > 0:
		return exitError(exit.ExitCode())
	case errors.Is(runErr, exec.ErrWaitDelay):
		return errors.New("it left a process behind that kept its output open")
	case runErr != nil:
		return runErr
	case err != nil:
		return fmt.Errorf("its output is not a ResourceList: %w", err)
	}
	for _, item := range items {
		if i, ok := idOf(item, len(list.Items)); ok {
			if err := krm.Restore(list.Items[i], item); err != nil {
				return fmt.Errorf("cannot restore the comments of %s: %w", yamllayout.Named(item.YNode()), err)
			}
		}
	}
	list.Items = items
	return nil
}

func resourceList(items []*yaml.RNode, config *yaml.RNode) *yaml.Node {
	root, list := resource("config.kubernetes.io/v1", "ResourceList", ""), &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range items {
		list.Content = append(list.Content, item.YNode())
	}
	if yamllayout.Set(root, "items", list); config != nil {
		yamllayout.Set(root, "functionConfig", config.YNode())
	}
	return root
}
