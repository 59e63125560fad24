package kcl

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
)

// maxPlans is how many programs an engine remembers.
const maxPlans = 256

// A planKey covers all of a request that decides which files it loads. The overlay is not
// part of it, so that an edit replaces a plan, and an edit of another program keeps it.
type planKey [sha256.Size]byte

func keyOf(req engine.Request) planKey {
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q %q %q %#v %q %v %v", req.Dir, req.File, req.Dependencies, req.KCL, req.Fetch.CacheDir, req.Fetch.Policy, req.Fetch.PlainHTTP) // A hash takes every write.
	// What one caller's password fetched must not reach a caller without it.
	for _, host := range slices.Sorted(maps.Keys(req.Fetch.Credentials)) {
		_, _ = fmt.Fprintf(hash, " %q %q", host, req.Fetch.Credentials[host].Secret())
	}
	hash.Write([]byte("\n" + req.Text))
	return planKey(hash.Sum(nil))
}

// plan returns the plan for a request, which the caller must release.
func (e *Engine) plan(ctx context.Context, req engine.Request) (*plan, error) {
	req, err := settle(req)
	if err != nil {
		return nil, err
	}
	key := keyOf(req)
	if p := e.recall(key); p != nil {
		if (!p.Remote || req.Fetch.Policy != fetch.Refresh) && p.Seen.Unchanged(req.Overlay) {
			return p, nil
		}
		defer p.release() // So its files are not removed under the lock.
	}
	p, err := e.newPlan(ctx, req, forResult)
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	p.users.Add(1)
	e.plans.Remove(key)
	e.plans.Add(key, p)
	return p, nil
}

// settle checks a request, and makes its folder absolute.
func settle(req engine.Request) (_ engine.Request, err error) {
	if req.URI != "" || req.File != "" && req.Text != "" {
		return req, errors.New("a KCL program is either a file, a folder or text")
	}
	if req.Dir, err = filepath.Abs(req.Dir); err != nil {
		return req, fmt.Errorf("cannot find the current folder: %w", err)
	}
	return req, nil
}

// newPlan takes a settled request. The caller must release the plan.
func (e *Engine) newPlan(ctx context.Context, req engine.Request, why purpose) (*plan, error) {
	scratch, err := e.scratchDir()
	if err != nil {
		return nil, err
	}
	if why == forTests {
		scratch = filepath.Join(scratch, testsDir)
		_ = os.Mkdir(scratch, 0o700) // It may exist, and any other error comes again below.
	}
	p := &plan{engine: e, workDir: req.Dir, scratch: scratch, purpose: why}
	if p.dir, err = os.MkdirTemp(scratch, "p"); err != nil {
		return nil, fmt.Errorf("cannot make a scratch folder: %w", err)
	}
	p.users.Store(1)
	if err := p.build(ctx, req); err != nil {
		p.release()
		return nil, err
	}
	return p, nil
}

func (e *Engine) recall(key planKey) *plan {
	e.mu.Lock()
	defer e.mu.Unlock()
	cached, _ := e.plans.Get(key)
	p, ok := cached.(*plan)
	if ok {
		p.users.Add(1)
	}
	return p
}

func (p *plan) release() {
	if p.users.Add(-1) == 0 {
		_ = os.RemoveAll(p.dir) // Close tries again.
	}
}
