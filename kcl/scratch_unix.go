//go:build unix

package kcl

import (
	"os"
	"path/filepath"
	"syscall"
)

// own locks a scratch folder until disown is called or the process ends, however
// it ends. Without locks the folder has no owner's file, and is never swept.
func own(dir string) (disown func()) {
	file, err := os.CreateTemp(dir, ownerFile)
	if err != nil {
		return func() {}
	}
	// The file gets its name only once it is locked.
	if tryLock(file) {
		_ = os.Rename(file.Name(), filepath.Join(dir, ownerFile))
	}
	return func() { _ = file.Close() }
}

// abandoned reports whether dir is a scratch folder of this user whose engine is gone.
func abandoned(dir string) bool {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return false
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Geteuid() {
		return false
	}
	file, err := os.OpenFile(filepath.Join(dir, ownerFile), os.O_RDWR|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return tryLock(file)
}

func tryLock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}
