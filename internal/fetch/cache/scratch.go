package cache

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"
)

// A Scratch is a folder on the cache's file system, for work in progress.
//
// It lies in a numbered slot whose lock its owner holds. A lock ends with its
// process, so whatever is in a free slot was left by a killed run.
type Scratch struct {
	// Dir starts empty.
	Dir  string
	lock *flock.Flock
}

// Scratch makes a scratch folder, and clears away those of killed runs.
func (c *Cache) Scratch() (*Scratch, error) {
	parent := filepath.Join(c.dir, "work")
	// Sweeping is a courtesy, so faults are ignored.
	slots, _ := os.ReadDir(parent)
	for _, slot := range slots {
		if lock, _ := c.takeSlot(slot.Name()); lock != nil {
			_, _ = os.RemoveAll(filepath.Join(parent, slot.Name())), lock.Close()
		}
	}
	for n := 0; ; n++ {
		lock, err := c.takeSlot(strconv.Itoa(n))
		if err != nil {
			return nil, err
		} else if lock == nil {
			continue
		}
		s, slot := &Scratch{lock: lock}, filepath.Join(parent, strconv.Itoa(n))
		// The name is new, since a program that a killed run started may still be writing.
		if err = os.MkdirAll(slot, 0o700); err == nil {
			s.Dir, err = os.MkdirTemp(slot, "")
		}
		if err != nil {
			_ = lock.Close()
			return nil, unwritable(err)
		}
		return s, nil
	}
}

// takeSlot returns nil if the slot is in use.
func (c *Cache) takeSlot(name string) (*flock.Flock, error) {
	lock, err := c.lockFile("slot " + name)
	if err != nil {
		return nil, err
	}
	if free, err := lock.TryLock(); err != nil {
		return nil, unwritable(err)
	} else if !free {
		return nil, nil
	}
	return lock, nil
}

// Close removes the folder.
func (s *Scratch) Close() error {
	err := os.RemoveAll(s.Dir)
	_ = os.Remove(filepath.Dir(s.Dir)) // The next sweep takes a slot that holds more.
	return errors.Join(err, s.lock.Close())
}
