package kcl

import (
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"kcl-lang.io/lib/go/install"
	lazypath "kcl-lang.io/lib/go/path"
)

var installing sync.Mutex

// installLibrary unpacks the native library where KCL's own SDK does, unless it is there.
func installLibrary() (string, error) {
	dir := os.Getenv("KCL_LIB_HOME")
	if dir == "" {
		cache, err := lazypath.CacheHomeWithError()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(cache, "kcl")
	}
	name := "libkcl.so"
	switch goruntime.GOOS {
	case "darwin":
		name = "libkcl.dylib"
	case "windows":
		name = "kcl.dll"
	}
	library, err := filepath.Abs(filepath.Join(dir, name))
	if err != nil {
		return "", err
	}
	installing.Lock()
	defer installing.Unlock()
	// The installer needs to write even when it has nothing to do, and adds to PATH each time.
	version, _ := os.ReadFile(filepath.Join(dir, "kcl.version")) // Without it, the library is installed.
	if _, err := os.Stat(library); err == nil && string(version) == Version+"-"+goruntime.GOOS+"-"+goruntime.GOARCH {
		return library, nil
	}
	removeUnfinished(library)
	return library, install.InstallKcl(dir)
}

// removeUnfinished removes the copies that killed installers have left beside the
// library. A live one holds the lock.
func removeUnfinished(library string) {
	dir, name := filepath.Split(library)
	lock := flock.New(filepath.Join(dir, "install.lock"))
	if locked, _ := lock.TryLock(); !locked {
		return
	}
	defer lock.Close()
	entries, _ := os.ReadDir(dir) // The installer reports what is wrong with the folder.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), name+"~") {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
