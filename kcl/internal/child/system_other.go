//go:build !linux

package child

import "os"

func takeStdout() *os.File { return os.Stdout }

func confine(string, bool) {}
