package project

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/fetch"
)

// takeTurn waits until no other run is writing the project. The lock is in the
// cache, so that it leaves nothing in the project. Without a cache there is none.
func (p *Project) takeTurn(ctx context.Context) (done func(), err error) {
	if store, err := (fetch.Client{}).Cache(); err == nil {
		if lock, err := store.Lock(ctx, "project "+disk.Real(p.Root)); err == nil {
			return func() { _ = lock.Close() }, nil
		}
	}
	return func() {}, ctx.Err()
}

// checkUnchanged refuses to write over what the user or another run has put in
// weft.yaml or weft.lock while the plan was made.
func (plan *Plan) checkUnchanged() error {
	for _, file := range []string{plan.project.configPath, plan.project.lockPath()} {
		if now, _ := os.ReadFile(file); !bytes.Equal(now, plan.project.asRead[file]) && !holds(file, plan.edits[file]) {
			return fmt.Errorf("%s changed while this command ran, so nothing was written; run it again", Shown(file))
		}
	}
	return nil
}
