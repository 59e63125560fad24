// Package disk answers small questions about paths.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Exists reports whether anything is at the joined path, be it a broken link.
func Exists(elem ...string) bool {
	_, err := os.Lstat(filepath.Join(elem...))
	return err == nil
}

// Leads reports whether the joined path leads to anything.
func Leads(elem ...string) bool {
	_, err := os.Stat(filepath.Join(elem...))
	return err == nil
}

// IsDir reports whether a path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsFile reports whether a path leads to a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Contains reports whether path is dir or below it. It follows no link.
func Contains(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Under returns the place of a path that begins at dir unless it is absolute. It may have slashes.
func Under(dir, path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Real returns an absolute path, with the links followed in as much of it as exists.
func Real(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}

// Cause strips the system call and its paths from an error.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}

// RealName returns where a file really is, from dir and with slashes.
func RealName(dir, file string) string {
	name, _ := filepath.Rel(Real(dir), Real(file)) // Both are absolute.
	return filepath.ToSlash(name)
}

// ReadRegular is [os.ReadFile], but for a link to a pipe or a device, which may never end.
func ReadRegular(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("it is not a regular file")}
	}
	return os.ReadFile(path)
}
