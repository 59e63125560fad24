package kcl

import (
	"bytes"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"kcl-lang.io/lib/go/lib"
	lazypath "kcl-lang.io/lib/go/path"
)

// kcl-go unpacks the native library when a worker loads it, unless the file of this
// name has its version. It never looks at the library itself, so the engine does.
const versionName = "kcl.version"

// libraryHome returns the folder in which kcl-go keeps the library, with nothing damaged left in it.
func libraryHome() (dir string, err error) {
	if dir = os.Getenv("KCL_LIB_HOME"); dir == "" {
		if dir, err = lazypath.CacheHomeWithError(); err != nil {
			return "", err
		}
		dir = filepath.Join(dir, "kcl")
	}
	if dir, err = filepath.Abs(dir); err != nil || isWhole(dir) {
		return dir, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	// A live installer holds this lock. Every worker takes it, so other users must be able to open it.
	lock := flock.New(filepath.Join(dir, "install.lock"), flock.SetPermissions(0o644))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	entries, _ := os.ReadDir(dir) // The installer reports what is wrong with the folder.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), libraryName()+"~") { // A killed installer has left it.
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	if isWhole(dir) {
		return dir, nil
	}
	return dir, os.RemoveAll(filepath.Join(dir, versionName))
}

func libraryName() string {
	switch goruntime.GOOS {
	case "darwin":
		return "libkcl.dylib"
	case "windows":
		return "kcl.dll"
	}
	return "libkcl.so"
}

// isWhole reports whether dir has the library that is carried. The installer
// writes the version file last, so only a library that is newer has to be read.
func isWhole(dir string) bool {
	library, versionFile := filepath.Join(dir, libraryName()), filepath.Join(dir, versionName)
	info, err := os.Stat(library)
	stamp, stampErr := os.Stat(versionFile)
	if err != nil || stampErr != nil || info.Size() != int64(len(lib.CliLib)) {
		return false
	}
	if !info.ModTime().After(stamp.ModTime()) {
		return true
	}
	if data, err := os.ReadFile(library); err != nil || !bytes.Equal(data, lib.CliLib) {
		return false
	}
	_ = os.Chtimes(versionFile, time.Time{}, info.ModTime()) // A folder that cannot be written only costs time.
	return true
}
