package git

import (
	"errors"
	"testing"

	"github.com/org/lock-guard/internal/testkit/gittest"
)

func TestABrokenConfigIsNotTakenForNoRepository(t *testing.T) {
	t.Parallel()
	for _, config := range []string{".git/config", "global"} {
		source := gittest.Init(t)
		source.Write(map[string]string{config: "[[[\n"})
		program := newStore(t, "", map[string]string{"GIT_CONFIG_GLOBAL": source.Path("global")}).program
		if _, err := program.OpenCheckout(t.Context(), source.Dir); !errors.As(err, new(*Error)) {
			t.Errorf("%s: got %v, want git's error", config, err)
		}
	}
}
