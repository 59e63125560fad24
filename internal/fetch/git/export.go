package git

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/fetch/unpack"
)

// export fills the cache's folder for a commit that has been fetched.
func (r *remote) export(ctx context.Context, commit, dir string) error {
	// A small pack can name millions of files, and listing them is quicker than writing them.
	if err := r.stream(ctx, r.checkListing, "ls-tree", "-r", "-t", "--long", commit); err != nil {
		return err
	}
	files := filepath.Join(dir, filesDir)
	if err := os.Mkdir(files, 0o755); err != nil {
		return err
	}
	var badLinks []string
	opts := r.client.Unpack
	opts.BadLink = func(name string) { badLinks = append(badLinks, name) }
	extract := func(archive io.Reader) error { return unpack.Tar(ctx, archive, files, opts) }
	if err := r.stream(ctx, extract, "archive", "--format=tar", commit); err != nil {
		return err
	}
	data, err := json.Marshal(badLinks)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, badLinksFile), data, 0o444)
}

// checkListing holds lines of MODE TYPE OBJECT SIZE, a tab and a name to the limits.
func (r *remote) checkListing(listing io.Reader) error {
	tally, lines := unpack.Tally{Options: r.client.Unpack}, bufio.NewScanner(listing)
	for lines.Scan() {
		fields, _, _ := strings.Cut(lines.Text(), "\t")
		size, _ := strconv.ParseInt(fields[strings.LastIndexByte(fields, ' ')+1:], 10, 64) // A folder has a dash.
		if err := tally.Add(size); err != nil {
			return err
		}
	}
	return lines.Err()
}

// stream has read take a command's output as it comes, and ends the command if read fails.
func (r *remote) stream(ctx context.Context, read func(io.Reader) error, args ...string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reader, writer := io.Pipe()
	done := make(chan error, 1)
	go func() {
		err := r.run(ctx, writer, args...)
		writer.CloseWithError(err)
		done <- err
	}()
	err := read(reader)
	if err != nil {
		cancel()
	}
	return cmp.Or(err, reader.Close(), <-done)
}
