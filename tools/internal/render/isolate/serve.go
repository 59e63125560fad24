package isolate

import (
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/weft/weft/internal/startup"
)

const (
	workerName = "weft-render-worker"
	// maxStack ends a recursion without end sooner than Go's own limit of 1 GB would.
	maxStack = 256 << 20
)

var services []func(*Conn) error

// Offer makes a service of a function, which answers one call and returns only the errors of its [Conn].
// It is for a package's init. In a worker, the last call of Offer serves, so main is never reached.
func Offer(answer func(*Conn) error) Service {
	services = append(services, answer)
	if len(os.Args) == 3 && os.Args[0] == workerName && os.Args[1] == strconv.Itoa(len(services)) {
		// This goroutine is tied to its thread, which would make each message a switch of threads.
		go serve(os.Args[2])
		awaitOrphaning()
	}
	return Service(len(services) - 1)
}

func serve(memory string) {
	startup.CollectLessOften()
	debug.SetMaxStack(maxStack)
	if limit, err := strconv.ParseInt(memory, 10, 64); err == nil {
		debug.SetMemoryLimit(limit / 4 * 3) // Garbage is collected before it can count.
	}
	conn := newConn(os.Stdin, os.Stdout)
	os.Stdout = os.Stderr     // What a library prints must not reach the caller's decoder.
	log.SetOutput(io.Discard) // It may quote secrets, and stderr is shown after a crash.
	for {
		var s Service
		if conn.Receive(&s) != nil {
			os.Exit(0)
		}
		if err := services[s](conn); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

// awaitOrphaning ends a worker that has lost its caller. One that loops does not see its input close, and only Linux kills it.
func awaitOrphaning() {
	for caller := os.Getppid(); os.Getppid() == caller; {
		time.Sleep(time.Second)
	}
	os.Exit(1)
}
