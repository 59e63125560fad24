package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/weft/weft/functions/krm"
)

// engineTimeout bounds a command that only talks to the container engine.
const engineTimeout = 10 * time.Second

// findEngine returns the first container engine that answers.
func findEngine() (string, error) {
	names := []string{"docker", "podman"}
	if chosen := cmp.Or(os.Getenv("KRM_FN_RUNTIME"), os.Getenv("KPT_FN_RUNTIME")); chosen != "" {
		names = []string{chosen}
	}
	var reasons []string
	for _, name := range names {
		switch err := tell(name, "version"); {
		case err == nil:
			return name, nil
		case errors.Is(err, exec.ErrNotFound):
			reasons = append(reasons, name+" is not installed")
		default:
			reasons = append(reasons, fmt.Sprintf("%s version failed (%v)", name, err))
		}
	}
	return "", errors.New(strings.Join(reasons, ", and "))
}

func tell(engine string, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), engineTimeout)
	defer cancel()
	return exec.CommandContext(ctx, engine, args...).Run()
}

func (r *Renderer) runContainer(ctx context.Context, list *krm.List, engine, image string) error {
	name, network := "weft-fn-"+strings.ToLower(rand.Text()), "none"
	if r.opts.AllowNetwork {
		network = "host"
	}
	args := []string{engine, "run", "--rm", "-i", "--name", name, "--network", network, "--user", cmp.Or(r.opts.User, "nobody"), "--security-opt=no-new-privileges"}
	if policy := r.opts.PullPolicy; policy != "" {
		args = append(args, "--pull", policy)
	}
	for _, mount := range r.opts.Mounts {
		args = append(args, "--mount", mount)
	}
	for _, variable := range r.opts.Env {
		args = append(args, "--env", variable)
	}
	err := exchange(ctx, list, append(args, image))
	if _, exited := errors.AsType[exitError](err); err != nil && !exited {
		// Ending the client does not end the container. It may be gone already.
		_ = tell(engine, "rm", "--force", name)
	}
	return err
}
