package cache

import (
	"bytes"
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"os"
	"slices"
)

const (
	// maxAnswers bounds the record of a name that is fetched with ever new tokens.
	maxAnswers = 64
	// proofRounds slows down guessing by someone who can read the cache.
	proofRounds = 10_000
)

// A Name is something whose content may change, such as a tag or a URL.
type Name struct {
	// Key tells names apart, and holds no credentials.
	Key string
	// Secret stands for the caller's credentials. An answer is recalled only
	// with the secret that it was remembered with. Only a salted hash is stored.
	Secret string
}

type record struct {
	Salt    string   `json:"salt"`
	Answers []answer `json:"answers"` // The newest is first.
}

type answer struct {
	Proof []byte `json:"proof,omitempty"`
	Value string `json:"value"`
}

// Recall returns what a name last stood for.
func (c *Cache) Recall(name Name) (string, bool) {
	r := c.record(name)
	proof, err := r.proof(name)
	i := slices.IndexFunc(r.Answers, func(a answer) bool { return bytes.Equal(a.Proof, proof) })
	if err != nil || i < 0 {
		return "", false
	}
	return r.Answers[i].Value, true
}

// Remember records what a name stands for.
func (c *Cache) Remember(ctx context.Context, name Name, value string) error {
	if known, ok := c.Recall(name); ok && known == value {
		return nil
	}
	lock, err := c.Lock(ctx, "record "+name.Key)
	if err != nil {
		return err
	}
	defer lock.Close()
	r := c.record(name)
	proof, err := r.proof(name)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(r.Answers, func(a answer) bool { return bytes.Equal(a.Proof, proof) })
	r.Answers = append([]answer{{proof, value}}, others[:min(len(others), maxAnswers-1)]...)
	return c.keepJSON("names", name.Key, r, 0o600)
}

// record starts afresh if the file is absent or damaged.
func (c *Cache) record(name Name) record {
	var r record
	if data, err := os.ReadFile(c.path("names", name.Key)); err != nil || json.Unmarshal(data, &r) != nil || r.Salt == "" {
		return record{Salt: rand.Text()}
	}
	return r
}

func (r record) proof(name Name) ([]byte, error) {
	if name.Secret == "" {
		return nil, nil
	}
	return pbkdf2.Key(sha256.New, name.Secret, []byte(r.Salt), proofRounds, sha256.Size)
}
