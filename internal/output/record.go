package output

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// RecordName is the file that lists what [Write] wrote. It belongs in version
// control with the files that it lists.
const RecordName = ".weft-files"

// The record is a comment, a version, and then one path a line, sorted. It has
// no checksums or times, so it changes, and conflicts in a merge, only when
// the set of files does.
const (
	recordComment = "# Weft wrote the files below, and may replace or remove them. It touches no others."
	recordVersion = "version 1"
)

// maxListSize bounds the record and the journal: about a million paths.
const maxListSize = 128 << 20

// withRecord returns files followed by the record that lists them.
func withRecord(files []File) []File {
	lines := []string{recordComment, recordVersion}
	for _, f := range files {
		lines = append(lines, f.Path)
	}
	slices.Sort(lines[2:])
	return append(slices.Clip(files), File{Path: RecordName, Data: []byte(strings.Join(lines, "\n") + "\n")})
}

// readRecord returns the paths that are ours, the record's own among them.
func readRecord(root *os.Root) (map[string]bool, error) {
	owned := map[string]bool{RecordName: true}
	data, err := readList(root, RecordName)
	if errors.Is(err, fs.ErrNotExist) {
		return owned, nil
	}
	if err != nil {
		return nil, err
	}

	const advice = "restore it, or delete it with the generated files"
	var problems diag.List
	pos := diag.Position{File: display(root, RecordName)}
	versioned := false
	for line := range strings.Lines(string(document.Text(data))) {
		pos.Line++
		line = strings.TrimRight(line, "\r\n")
		switch {
		case line == "":
		case versioned:
			if err := checkPath(line); err != nil {
				problems.Addf(pos, "", "the record is damaged (%q: %v); %s", line, err, advice)
			}
			owned[line] = true
		case line == recordVersion:
			versioned = true
		case strings.HasPrefix(line, "version "):
			problems.Addf(pos, "", "the record has %q, which this Weft cannot read; upgrade Weft", line)
			return nil, problems
		}
	}
	if !versioned {
		problems.Addf(diag.Position{File: pos.File}, "", "the record is damaged (it has no version); %s", advice)
	}
	return owned, problems.Err()
}

// readList reads the record or the journal.
func readList(root *os.Root, name string) ([]byte, error) {
	at, info, err := inspect(root, name)
	switch {
	case err != nil:
		return nil, err
	case info == nil:
		return nil, fs.ErrNotExist
	case at != name || !info.Mode().IsRegular():
		return nil, failure(root, "use", at, errors.New("the name is reserved for Weft; move this away"))
	case info.Size() > maxListSize:
		return nil, failure(root, "read", name, errors.New("larger than 128 MiB"))
	}
	return readUpTo(root, name, info.Size())
}

// readUpTo returns at most the first size bytes of a file.
func readUpTo(root *os.Root, name string, size int64) ([]byte, error) {
	f, err := root.Open(name)
	if err != nil {
		return nil, failure(root, "read", name, err)
	}
	defer f.Close()
	data := make([]byte, size)
	n, err := io.ReadFull(f, data)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
		return nil, failure(root, "read", name, err)
	}
	return data[:n], nil
}
