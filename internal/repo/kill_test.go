package repo_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

var kills = flag.Int("kills", 5, "how often TestKilledFix kills a run")

// TestKilledFix kills the built binary while it writes, and then lets another run finish the work.
func TestKilledFix(t *testing.T) {
	t.Parallel()
	binary := enginetest.Binary(t)
	server := registrytest.New(t)
	server.Publish(registrytest.Release{Source: "acme/widget", Version: "1.0.0"})
	source := gittest.Init(t)
	var locks []string
	for i := range 40 {
		dir := fmt.Sprintf("root%02d/", i)
		source.Write(files{dir + "main.tf": "terraform {\n  backend \"local\" {}\n  required_providers {\n    widget = { source = \"acme/widget\", version = \"1.0.0\" }\n  }\n}\n"})
		locks = append(locks, dir+lock)
	}
	env, cacheDir := append(server.Environ(), "PATH="+os.Getenv("PATH"), "HOME="+t.TempDir(), "TMPDIR="+t.TempDir()), t.TempDir()
	fix := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), binary, append([]string{"fix", "--cache-dir", cacheDir}, args...)...)
		cmd.Dir, cmd.Env = source.Dir, env
		return cmd
	}
	finish := func(args ...string) {
		if out, err := fix(args...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	// An absent lock reads as "".
	read := func(name string) string {
		content, err := os.ReadFile(source.Path(name))
		if err == nil && len(content) == 0 {
			return "an empty file"
		}
		return string(content)
	}

	// Half of the locks are to be replaced, and half to be made.
	finish("--platforms", "darwin_arm64")
	old := files{}
	for i := 0; i < len(locks); i += 2 {
		old[locks[i]] = read(locks[i])
	}
	started := time.Now()
	finish()
	runTime, repaired := time.Since(started), read(locks[0])

	random := rand.New(rand.NewPCG(1, 2))
	midway, leftovers := 0, 0
	for round := range *kills {
		source.Remove(locks...)
		source.Write(old)
		must(t, os.RemoveAll(cacheDir))
		cmd := fix()
		must(t, cmd.Start())
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		// Writing is a short part of a run, so most rounds wait for a random lock before they strike.
		delay := runTime
		if round%4 != 3 {
			for watched := locks[random.IntN(len(locks))]; read(watched) == old[watched] && len(ended) == 0; {
				time.Sleep(50 * time.Microsecond)
			}
			delay = time.Millisecond
		}
		time.Sleep(time.Duration(random.Int64N(int64(delay))))
		_ = cmd.Process.Kill() // It may have ended by itself.
		<-ended

		written := 0
		for _, name := range locks {
			if content := read(name); content == repaired {
				written++
			} else if content != old[name] {
				t.Fatalf("round %d left %s damaged:\n%s", round, name, content)
			}
		}
		if written > 0 && written < len(locks) {
			midway++
		}
		leftovers += len(tempFiles(t, source.Dir))
		finish()
		for _, name := range locks {
			equal(t, name+" after the next run", read(name), repaired)
		}
		equal(t, "temporary files after the next run", tempFiles(t, source.Dir), nil)
	}
	t.Logf("%d kills, %d between the first write and the last; %d temporary files were left, and cleared by the next run", *kills, midway, leftovers)
}

func tempFiles(t *testing.T, dir string) []string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(dir, "root*", ".*.tmp"))
	must(t, err)
	return found
}
