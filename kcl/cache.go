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
		e.release(p)
	}
	p, err := e.newPlan(ctx, req, false)
	if err != nil {
		return nil, err
	}
	if old := e.remember(key, p); old != nil {
		e.release(old)
	}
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
func (e *Engine) newPlan(ctx context.Context, req engine.Request, isTest bool) (*plan, error) {
	scratch, err := e.scratchDir()
	if err != nil {
		return nil, err
	}
	if isTest {
		scratch = filepath.Join(scratch, testsDir)
		_ = os.Mkdir(scratch, 0o700) // It may exist, and any other error comes again below.
	}
	p := &plan{workDir: req.Dir, scratch: scratch, isTest: isTest}
	if p.dir, err = os.MkdirTemp(scratch, "p"); err != nil {
		return nil, fmt.Errorf("cannot make a scratch folder: %w", err)
	}
	p.users.Store(1)
	if err := p.build(ctx, e, req); err != nil {
		e.release(p)
		return nil, err
	}
	return p, nil
}

func (e *Engine) recall(key planKey) *plan {
	e.mu.Lock()
	defer e.mu.Unlock()
	p := e.plans[key]
	if p != nil {
		e.clock++
		p.used = e.clock
		p.users.Add(1)
	}
	return p
}

// remember returns the plan that had to make room, if any.
func (e *Engine) remember(key planKey, p *plan) *plan {
	e.mu.Lock()
	defer e.mu.Unlock()
	old := e.plans[key]
	if old == nil && len(e.plans) >= maxPlans {
		var oldest planKey
		for k, other := range e.plans {
			if old == nil || other.used < old.used {
				oldest, old = k, other
			}
		}
		delete(e.plans, oldest)
	}
	e.clock++
	p.used, e.plans[key] = e.clock, p
	p.users.Add(1)
	return old
}

func (*Engine) release(p *plan) {
	if p.users.Add(-1) == 0 {
		_ = os.RemoveAll(p.dir) // Close tries again.
	}
}
