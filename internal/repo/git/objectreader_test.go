package git

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/gittest"
)

func TestStreamThatIsLeftEarlyKeepsThePlace(t *testing.T) {
	source := gittest.Init(t)
	source.Commit("first", map[string]string{"long": strings.Repeat("long", 100_000), "short": "short"})
	program, err := Find(t.Context(), gittest.Env(t))
	if err != nil {
		t.Fatal(err)
	}
	objects := (&Store{dir: source.Path(".git"), program: program}).Objects(t.Context())
	defer objects.Close()
	stream, err := objects.Open(ObjectID(source.Git("rev-parse", "HEAD:long")))
	if err != nil {
		t.Fatal(err)
	}
	if start, err := io.ReadAll(io.LimitReader(stream, 4)); string(start) != "long" || errors.Join(err, stream.Close(), stream.Close()) != nil {
		t.Errorf("got %q, %v", start, err)
	}
	if _, err := objects.Open(ObjectID(strings.Repeat("1", 40))); !errors.Is(err, ErrMissingObject) {
		t.Errorf("an absent object: %v", err)
	}
	if content, err := objects.Read(ObjectID(source.Git("rev-parse", "HEAD:short"))); string(content) != "short" {
		t.Errorf("got %q, %v", content, err)
	}
}
