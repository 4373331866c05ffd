package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

const lockName = ".terraform.lock.hcl"

// repository is a generated repository.
type repository struct {
	dir string
	// roots are absolute.
	roots []string
}

// newRepository writes count roots that pin the given providers and have resources of
// about padding bytes. No two files are alike, so nothing is gained by spotting copies.
func (b *bench) newRepository(ctx context.Context, count, padding int, lock string, providers ...*registrytest.Published) (repository, error) {
	dir, err := os.MkdirTemp(b.scratch, "repository-")
	if err != nil {
		return repository{}, err
	}
	e := repository{dir: dir}
	for i := range count {
		e.roots = append(e.roots, filepath.Join(dir, fmt.Sprintf("team-%03d", i/50), fmt.Sprintf("service-%05d", i)))
	}
	if err := e.writeRoots(padding, lock, providers...); err != nil {
		return repository{}, err
	}
	return e, errors.Join(e.git(ctx, "init", "--quiet"), e.git(ctx, "add", "--all", "--force"))
}

func (e repository) writeRoots(padding int, lock string, providers ...*registrytest.Published) error {
	for i, root := range e.roots {
		if err := os.MkdirAll(root, 0o755); err != nil {
			return err
		}
		files := map[string]string{"versions.tf": settings(i, providers), "main.tf": resources(i, padding), lockName: fmt.Sprintf("# Service %d.\n%s", i, lock)}
		for name, content := range files {
			if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e repository) git(ctx context.Context, args ...string) error {
	if output, err := exec.CommandContext(ctx, "git", append([]string{"-C", e.dir}, args...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, output)
	}
	return nil
}

// commit commits every file and packs the objects, as they are in a clone.
func (e repository) commit(ctx context.Context) error {
	return errors.Join(
		e.git(ctx, "add", "--all"),
		e.git(ctx, "-c", "user.name=bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "--quiet", "--message=Base"),
		e.git(ctx, "repack", "--quiet", "-a", "-d", "--window=0"),
	)
}

func (e repository) write(name, content string) error {
	return os.WriteFile(filepath.Join(e.dir, name), []byte(content), 0o644)
}

func settings(root int, providers []*registrytest.Published) string {
	var text strings.Builder
	fmt.Fprintf(&text, "terraform {\n  required_version = \">= 1.5\"\n\n  backend \"local\" {\n    path = \"service-%d.tfstate\"\n  }\n\n  required_providers {\n", root)
	for _, p := range providers {
		fmt.Fprintf(&text, "    %s = {\n      source  = %q\n      version = %q\n    }\n", path.Base(p.Source), p.Source, p.Version)
	}
	return text.String() + "  }\n}\n"
}

func resources(root, size int) string {
	const pair = `# Worker %[2]d of service %[1]d.
resource "random_id" "worker_%[2]d" {
  byte_length = 8
  prefix      = "service-%[1]d-${terraform.workspace}-"
}

resource "null_resource" "worker_%[2]d" {
  count = terraform.workspace == "production" ? 3 : 1

  triggers = {
    name  = "${random_id.worker_%[2]d.hex}-${count.index}"
    zones = join(",", [for zone in ["a", "b", "c"] : "eu-west-1${zone}"])
  }
}
`
	var pairs []string
	for written := 0; written < size; written += len(pair) {
		pairs = append(pairs, fmt.Sprintf(pair, root, len(pairs)))
	}
	return strings.Join(pairs, "\n")
}

// completeLock is the lock of a root that pins the given providers, which are sorted.
func completeLock(providers ...*registrytest.Published) string {
	return lockFor(platforms(), providers...)
}

func lockFor(platforms []string, providers ...*registrytest.Published) string {
	var text strings.Builder
	text.WriteString("# This file is maintained automatically by \"terraform init\".\n# Manual edits may be lost in future updates.\n")
	for _, p := range providers {
		fmt.Fprintf(&text, "\nprovider \"registry.terraform.io/%s\" {\n  version     = %q\n  constraints = %q\n  hashes = [\n", p.Source, p.Version, p.Version)
		for _, hash := range p.Hashes(platforms...) {
			fmt.Fprintf(&text, "    %q,\n", hash)
		}
		text.WriteString("  ]\n}\n")
	}
	return text.String()
}

// emptyLocks leaves an empty file, since not every peer creates a lock.
func (e repository) emptyLocks() error {
	for _, root := range e.roots {
		if err := os.WriteFile(filepath.Join(root, lockName), nil, 0o644); err != nil {
			return err
		}
	}
	return nil
}

var hashPattern = regexp.MustCompile(`\b(h1|zh):[^"]+`)

// checkHashes fails unless every lock holds exactly the wanted hashes, which are sorted.
func (e repository) checkHashes(want []string, omitsZH bool) error {
	excused := func(hash string) bool { return omitsZH && strings.HasPrefix(hash, "zh:") }
	want = slices.DeleteFunc(slices.Clone(want), excused)
	for _, root := range e.roots {
		lock, err := os.ReadFile(filepath.Join(root, lockName))
		if err != nil {
			return err
		}
		if got := slices.DeleteFunc(sortedHashes(string(lock)), excused); !slices.Equal(got, want) {
			return fmt.Errorf("the lock of %s has the hashes %q, not %q", filepath.Base(root), got, want)
		}
	}
	return nil
}

func sortedHashes(lock string) []string {
	return slices.Sorted(slices.Values(hashPattern.FindAllString(lock, -1)))
}
