package memo

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func TestAnEntryIsReadOnlyWithItsKeyAndItsBuild(t *testing.T) {
	s, key := &Store{dir: t.TempDir(), build: "one"}, KeyOf("a", "b")
	s.Put(key, []byte("some result"))
	if data, ok := s.Get(key); !ok || string(data) != "some result" {
		t.Fatalf("got %q", data)
	}
	if _, ok := s.Get(KeyOf("ab")); ok {
		t.Error("other parts give the same key")
	}
	if _, ok := (&Store{dir: s.dir, build: "two"}).Get(key); ok {
		t.Error("another build reads the entry")
	}
	name, _ := s.entry(key)
	data, err := os.ReadFile(name)
	if err != nil || bytes.Contains(data, []byte("result")) {
		t.Fatalf("the file holds %q (%v)", data, err)
	}
	for _, damaged := range [][]byte{nil, data[:5], data[:len(data)-1]} {
		if err := os.WriteFile(name, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, ok := s.Get(key); ok {
			t.Errorf("%d of %d bytes are read", len(damaged), len(data))
		}
	}
}

func TestTheLeastRecentlyUsedMakeRoom(t *testing.T) {
	s := &Store{dir: t.TempDir(), build: "one"}
	var keys []Key
	for i := 0; len(keys) < 3; i++ {
		if name, _ := s.entry(KeyOf([]byte{byte(i)})); filepath.Base(name)[0] == '0' {
			keys = append(keys, KeyOf([]byte{byte(i)}))
		}
	}
	large := make([]byte, MaxBytes/shards*2/5)
	for i, key := range keys[:2] {
		s.Put(key, large)
		name, _ := s.entry(key)
		if err := os.Chtimes(name, time.Time{}, time.Now().Add(time.Duration(i-2)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	s.Get(keys[0])
	s.Put(keys[2], large)
	for i, want := range []bool{true, false, true} {
		if _, ok := s.Get(keys[i]); ok != want {
			t.Errorf("entry %d is kept: %v", i, ok)
		}
	}
}

func TestAFolderStaysWithinItsShareOfEntries(t *testing.T) {
	s, dir := &Store{dir: t.TempDir(), build: "one"}, ""
	for i, kept := 0, 0; kept < maxEntries/shards+2*spareEntries; i++ {
		key := KeyOf(strconv.Itoa(i))
		if name, _ := s.entry(key); filepath.Base(name)[0] == '0' {
			s.Put(key, []byte("a"))
			dir, kept = filepath.Dir(name), kept+1
		}
	}
	if files, _ := os.ReadDir(dir); len(files) > maxEntries/shards || len(files) < maxEntries/shards-spareEntries {
		t.Errorf("it has %d entries", len(files))
	}
}
