package starlark

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/document"
)

// workerName is a worker's argument zero. The next is its limit of memory, in bytes.
const workerName = "weft-starlark-worker"

// maxText is where one print or one error is cut.
const maxText = 1 << 20

// The kinds of frames. A run is answered by any number of prints, and then by an error or a result.
const (
	runFrame byte = iota
	printFrame
	errorFrame
	resultFrame
)

// A binary that links this package becomes a worker when it is started under
// workerName, and never reaches its main.
func init() {
	if len(os.Args) == 2 && os.Args[0] == workerName {
		if limit, err := strconv.ParseInt(os.Args[1], 10, 64); err == nil {
			debug.SetMemoryLimit(limit / 4 * 3) // Garbage is collected before it can count.
		}
		serve(bufio.NewReader(os.Stdin), os.Stdout)
		os.Exit(0)
	}
}

// serve answers until the host has gone.
func serve(in io.Reader, out io.Writer) {
	send := func(kind byte, text string) error {
		if len(text) > maxText {
			text = strings.ToValidUTF8(text[:maxText], "") + "..."
		}
		return writeFrame(out, kind, []byte(text))
	}
	for {
		_, request, err := readFrame(in)
		if err != nil {
			return
		}
		// If a print cannot be sent, neither can the answer.
		if result, failure := answer(request, func(text string) { _ = send(printFrame, text) }); failure != nil {
			err = send(errorFrame, failure.Error())
		} else {
			err = writeFrame(out, resultFrame, result)
		}
		if err != nil {
			return
		}
	}
}

// answer takes a list of the script, its limit of steps and the ResourceList.
func answer(request []byte, show func(string)) ([]byte, error) {
	values, err := document.ParseJSON(request)
	if err != nil {
		return nil, err
	}
	parts := values[0].Items()
	steps, _ := parts[1].Int()
	value, err := execute(parts[0].Text(), uint64(steps), parts[2], show)
	if err != nil {
		return nil, err
	}
	result := document.AppendJSON(nil, value)
	if len(result) > document.MaxBytes {
		return nil, fmt.Errorf("ctx.resource_list is %w", document.ErrTooLarge)
	}
	return result, nil
}

func writeFrame(w io.Writer, kind byte, data []byte) error {
	if _, err := w.Write(binary.BigEndian.AppendUint64([]byte{kind}, uint64(len(data)))); err != nil {
		return err
	}
	_, err := w.Write(data)
	return err
}

func readFrame(r io.Reader) (kind byte, data []byte, err error) {
	var head [9]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return 0, nil, err
	}
	data = make([]byte, binary.BigEndian.Uint64(head[1:]))
	_, err = io.ReadFull(r, data)
	return head[0], data, err
}
