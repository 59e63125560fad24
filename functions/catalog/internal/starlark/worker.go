package starlark

import (
	"encoding/gob"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// workerName is a worker's argument zero. The next is its limit of memory, in bytes.
const workerName = "weft-starlark-worker"

// maxText is where one print or one error is cut.
const maxText = 1 << 20

// A request is a script, its limit of steps and the ResourceList as JSON.
type request struct {
	Source string
	Steps  uint64
	List   []byte
}

// A reply is a print, or else ends a run with an error or a list.
type reply struct {
	Text   string
	Failed bool
	// Pos is where in the script it failed, if that is known.
	Pos  diag.Position
	List []byte
}

// A binary that links this package becomes a worker when it is started under
// workerName, and never reaches its main.
func init() {
	if len(os.Args) == 2 && os.Args[0] == workerName {
		if limit, err := strconv.ParseInt(os.Args[1], 10, 64); err == nil {
			debug.SetMemoryLimit(limit / 4 * 3) // Garbage is collected before it can count.
		}
		serve(gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout))
		os.Exit(0)
	}
}

// serve answers until the host has gone.
func serve(in *gob.Decoder, out *gob.Encoder) {
	send := func(r reply) {
		if len(r.Text) > maxText {
			r.Text = strings.ToValidUTF8(r.Text[:maxText], "") + "..."
		}
		_ = out.Encode(r) // If the host has gone, the next read fails.
	}
	for {
		var req request
		if in.Decode(&req) != nil {
			return
		}
		if list, err := answer(req, func(text string) { send(reply{Text: text}) }); err != nil {
			fault := diag.Of(err)[0]
			send(reply{Text: fault.Message, Failed: true, Pos: fault.Pos})
		} else {
			send(reply{List: list})
		}
	}
}

func answer(req request, show func(string)) ([]byte, error) {
	values, err := document.ParseJSON(req.List)
	if err != nil {
		return nil, err
	}
	value, err := execute(req.Source, req.Steps, values[0], show)
	if err != nil {
		return nil, err
	}
	result := document.AppendJSON(nil, value)
	if len(result) > document.MaxBytes {
		return nil, fmt.Errorf("ctx.resource_list is %w", document.ErrTooLarge)
	}
	return result, nil
}
