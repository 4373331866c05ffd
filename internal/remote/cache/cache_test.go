package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const kind Kind = "test-1"

func TestAValueOutlastsItsRun(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "cache")
	Put(Open(dir), kind, "../secret key", []string{"a", "b\n"})
	store := Open(dir)
	if got, found := Get[[]string](store, kind, "../secret key"); !found || !slices.Equal(got, []string{"a", "b\n"}) {
		t.Errorf("got %q, %t", got, found)
	}
	if _, found := Get[int](store, kind, "../secret key"); found {
		t.Error("a value of another type was found")
	}
	entry, _ := os.ReadFile(store.path(kind, "../secret key"))
	if strings.Contains(store.path(kind, "../secret key")+string(entry), "secret") {
		t.Error("the key is on disk")
	}
}

func TestAnyDamageIsAMiss(t *testing.T) {
	store := Open(t.TempDir())
	Put(store, kind, "key", "value")
	name := store.path(kind, "key")
	entry, _ := os.ReadFile(name)
	variants := [][]byte{bytes.Replace(entry, []byte(" v1 "), []byte(" v2 "), 1), append(slices.Clone(entry), ' ')}
	for i := range entry {
		flipped := slices.Clone(entry)
		flipped[i] ^= 1
		variants = append(variants, flipped, entry[:i])
	}
	for _, variant := range variants {
		if err := os.WriteFile(name, variant, 0o644); err != nil {
			t.Fatal(err)
		}
		if got, found := Get[string](store, kind, "key"); found {
			t.Errorf("%q gave %q", variant, got)
		}
	}
	Put(store, kind, "key", "value")
	if got, _ := Get[string](store, kind, "key"); got != "value" {
		t.Error("the entry was not repaired")
	}
}

func TestAnEntryIsBoundToItsPlace(t *testing.T) {
	store := Open(t.TempDir())
	Put(store, kind, "key", "value")
	entry, _ := os.ReadFile(store.path(kind, "key"))
	for otherKind, key := range map[Kind]string{kind: "other", "test-2": "key"} {
		if err := store.write(store.path(otherKind, key), entry); err != nil {
			t.Fatal(err)
		}
		if _, found := Get[string](store, otherKind, key); found {
			t.Errorf("it was found as %s of %s", key, otherKind)
		}
	}
}

func TestRunsShareACache(t *testing.T) {
	dir := t.TempDir()
	var runs sync.WaitGroup
	for _, letter := range []string{"a", "b", "c", "d"} {
		runs.Go(func() {
			store := Open(dir)
			for range 20 {
				Put(store, kind, "key", strings.Repeat(letter, 10_000))
				if got, found := Get[string](store, kind, "key"); found && got != strings.Repeat(got[:1], 10_000) {
					t.Error("an entry was torn")
				}
			}
		})
	}
	runs.Wait()
	if left, _ := os.ReadDir(filepath.Join(dir, format, string(kind))); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestAnUnusableCacheFailsNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	for dir, wantErr := range map[string]bool{"": false, file: true} {
		store := Open(dir)
		Put(store, kind, "key", "value")
		if _, found := Get[string](store, kind, "key"); found || (store.WriteError() != nil) != wantErr {
			t.Errorf("%q: found %t, %v", dir, found, store.WriteError())
		}
	}
}

func TestOwnOnlyHoldsJustWhatThisRunPut(t *testing.T) {
	dir := t.TempDir()
	store, other := Open(dir), Open(dir)
	Put(other, "kind-1", "planted", "theirs")
	Put(store, "kind-1", "own", "ours")
	Put(store, "kind-1", "swapped", "ours")
	Put(other, "kind-1", "swapped", "theirs")
	for key, want := range map[string]string{"planted": "", "own": "ours", "swapped": ""} {
		if got, _ := Get[string](store.OwnOnly(), "kind-1", key); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
}
