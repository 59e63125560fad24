// Package memo keeps the results of work on disk, each under the digest of all that decides it.
//
// An entry is never stale, and none is needed: one that is missing, damaged or cannot be
// written only costs the work. Each is encrypted with its key, and named by a digest of
// that, so only who has all its inputs can read it. The least recently used make room.
package memo

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/internal/fetch/cache"
)

// Entries are spread over 16 folders, each with its share of the limits, so that a write looks at few files.
// An entry of more than half a folder's share, 8 MiB, is not kept.
const (
	MaxBytes   = 256 << 20
	maxEntries = 8192
	shards     = 16
	// A folder is trimmed to leave this much room, and is not listed again until that is used.
	spareBytes, spareEntries = MaxBytes / shards / 16, maxEntries / shards / 16
)

// A Key is a digest of an entry's inputs.
type Key [sha256.Size]byte

// KeyOf returns the key of some parts, which only the same parts in the same order have.
func KeyOf[T string | []byte](parts ...T) Key {
	hash, buf := sha256.New(), [4096]byte{}
	for _, part := range parts {
		hash.Write(binary.AppendUvarint(nil, uint64(len(part))))
		for len(part) > 0 { // A large string is not copied whole.
			n := copy(buf[:], part)
			hash.Write(buf[:n])
			part = part[n:]
		}
	}
	return Key(hash.Sum(nil))
}

// A Store is a folder of entries, which processes can share. A nil one keeps nothing.
type Store struct {
	dir string
	// build tells this program from others, whose results may differ.
	build string

	mu sync.Mutex
	// rooms has what is left in each folder that has been trimmed.
	rooms map[string]room
}

type room struct{ bytes, entries int }

// Open returns the store in Weft's cache. It is nil if there is no cache, or if WEFT_RENDER_CACHE is off.
func Open() *Store {
	if os.Getenv("WEFT_RENDER_CACHE") == "off" || build() == "" {
		return nil
	}
	c, err := cache.Open("")
	if err != nil {
		return nil
	}
	return &Store{dir: c.Area("memos"), build: build()}
}

// build is the same for two copies of a release, and differs for any other two programs.
var build = sync.OnceValue(func() string {
	name, _ := os.Executable() // Then there is no file.
	file, err := os.Stat(name)
	info, ok := debug.ReadBuildInfo()
	if err != nil || !ok {
		return ""
	}
	if version := info.Main.Version; strings.HasPrefix(version, "v") && !strings.HasSuffix(version, "+dirty") {
		return fmt.Sprint(version, " ", file.Size())
	}
	return fmt.Sprint(file.Size(), " ", file.ModTime().UnixNano())
})

// entry returns the file and the cipher of a key.
func (s *Store) entry(key Key) (string, cipher.AEAD) {
	secret := KeyOf([]byte(s.build), key[:])
	digest := KeyOf(secret[:])
	name := hex.EncodeToString(digest[:])
	block, _ := aes.NewCipher(secret[:])           // The key has a valid size.
	aead, _ := cipher.NewGCMWithRandomNonce(block) // The block is one of AES.
	return filepath.Join(s.dir, name[:1], name), aead
}

// Get returns what was put under a key.
func (s *Store) Get(key Key) (data []byte, ok bool) {
	if s == nil {
		return nil, false
	}
	name, aead := s.entry(key)
	sealed, err := os.ReadFile(name)
	if err == nil {
		data, err = aead.Open(sealed[:0], nil, sealed, nil)
	}
	if err != nil {
		return nil, false
	}
	_ = os.Chtimes(name, time.Time{}, time.Now()) // The cache may be read-only.
	return data, true
}

// Put keeps data, if it can.
func (s *Store) Put(key Key, data []byte) {
	if s == nil || len(data) > MaxBytes/shards/2 {
		return
	}
	name, aead := s.entry(key)
	dir := filepath.Dir(name)
	_ = os.MkdirAll(dir, 0o700) // The next step fails too.
	f, err := os.CreateTemp(dir, "new")
	if err != nil {
		return
	}
	_, err = f.Write(aead.Seal(nil, nil, data, nil))
	if cmp.Or(err, f.Close()) != nil || os.Rename(f.Name(), name) != nil {
		_ = os.Remove(f.Name()) // Or it goes when its turn comes.
	}
	if s.fills(dir, len(data)) {
		trim(dir)
	}
}

// fills counts an entry, and reports whether its folder is now to be trimmed.
func (s *Store) fills(dir string, size int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	left := room{s.rooms[dir].bytes - size, s.rooms[dir].entries - 1}
	isFull := left.bytes < 0 || left.entries < 0
	if isFull {
		left = room{spareBytes, spareEntries}
	}
	if s.rooms == nil {
		s.rooms = map[string]room{}
	}
	s.rooms[dir] = left
	return isFull
}

// trim removes the oldest files of a shard that is near its limits.
func trim(dir string) {
	entries, _ := os.ReadDir(dir) // What cannot be listed cannot be removed.
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for i, file := range files {
		if size += file.Size(); size > MaxBytes/shards-spareBytes || i >= maxEntries/shards-spareEntries {
			_ = os.Remove(filepath.Join(dir, file.Name())) // Another process may have done so.
		}
	}
}
