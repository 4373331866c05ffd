package pulls

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

// memo keeps the programs' answers by the content that they were asked about.
type memo struct {
	// dir, if set, keeps them for later runs too.
	dir string
	// salt names all else that an answer depends on.
	salt    string
	answers sync.Map
}

func digest(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))[:32]
}

// remembered asks only what has no answer yet. Two tests may ask one question at once, which costs only time.
func remembered[T any](t *testing.T, m *memo, kind, question string, ask func() T) T {
	key := kind + "-" + digest(m.salt, question)
	if known, found := m.answers.Load(key); found {
		return known.(T)
	}
	var answer T
	if !m.load(key, &answer) {
		answer = ask()
		if err := m.store(key, answer); err != nil {
			t.Fatal(err)
		}
	}
	m.answers.Store(key, answer)
	return answer
}

// load takes a file that was cut short for an absent one.
func (m *memo) load(key string, answer any) bool {
	if m.dir == "" {
		return false
	}
	content, err := os.ReadFile(filepath.Join(m.dir, key))
	return err == nil && json.Unmarshal(content, answer) == nil
}

func (m *memo) store(key string, answer any) error {
	if m.dir == "" {
		return nil
	}
	content, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(m.dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(m.dir, key), content, 0o644)
}
