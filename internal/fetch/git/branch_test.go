package git_test

import (
	"errors"
	"testing"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/internal/fetch/git"
)

func TestDefaultBranch(t *testing.T) {
	fetchtest.Isolate(t)
	repo := fetchtest.NewRepository(t)
	refresh := fetch.Client{Policy: fetch.Refresh}
	expect := func(step string, c fetch.Client, want string, wantErr error) {
		t.Helper()
		if got, err := git.DefaultBranch(t.Context(), c, git.Source{Repository: repo.URL}); got != want || !errors.Is(err, wantErr) {
			t.Errorf("%s: got %q and %v, want %q and %v", step, got, err, want, wantErr)
		}
	}
	expect("NoCommit", refresh, "", fetch.ErrNotFound)
	expect("OfflineCold", fetch.Client{Offline: true}, "", fetch.ErrOffline)
	repo.Commit(files{"a": "1"})
	repo.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/heads/main")
	repo.Git("checkout", "-b", "release/1")
	expect("NotMain", refresh, "release/1", nil)
	repo.Git("checkout", "--detach")
	expect("Offline", fetch.Client{Offline: true}, "release/1", nil)
	expect("Detached", refresh, "", fetch.ErrNotFound)
}
