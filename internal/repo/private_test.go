package repo_test

import (
	"errors"
	"testing"

	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

func TestALinkLeadsToNoUntrackedFileOfAnotherKind(t *testing.T) {
	checkout := gittest.Init(t)
	followed := map[string]bool{
		"a/env.tf": false, "a/chain.tf": false, "a/through.tf": false, "a/.terraform.lock.hcl": false, "a/new.tf": false, "b/uncommitted.tf": false,
		"a/generated.tf": true, "a/tracked.tf": true, "a/terraform.tfvars": true, "b/new.tf": true, "a/terraform.d/plugins/p": true, "a/folder/deep/main.tf": true,
	}
	checkout.Commit("Links", map[string]string{
		".gitignore": ".env\nbuild/\n", "template.txt": "",
		"a/env.tf": "-> ../.env", "a/chain.tf": "-> .env", "a/.env": "-> ../.env", "a/through.tf": "-> deep/../../.env", "a/deep": "-> ../build/deep",
		"a/.terraform.lock.hcl": "-> ../build/backend.hcl", "a/new.tf": "-> ../new.txt",
		"a/generated.tf": "-> ../build/x.tf", "a/tracked.tf": "-> ../template.txt", "a/terraform.tfvars": "-> ../build/x.tfvars",
		"a/terraform.d/plugins/p": "-> ../../../.env", "a/folder": "-> ../build",
	})
	checkout.Write(map[string]string{
		".env": "", "new.txt": "", "build/backend.hcl": "", "build/x.tf": "", "build/x.tfvars": "", "build/deep/main.tf": "",
		"b/uncommitted.tf": "-> ../.env", "b/new.tf": "-> ../new.txt",
	})
	opened, err := repo.Open(t.Context(), checkout.Dir, gittest.Env(t))
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	files, err := opened.Working(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range followed {
		if _, err := files.ReadFile(name); want && err != nil || !want && !errors.Is(err, treefs.ErrPrivateTarget) {
			t.Errorf("%s gives %v; it should be followed: %t", name, err, want)
		}
	}
	for name, want := range map[string]bool{".env": true, "a/generated.tf": true, "a/folder/x.tf": true, "a/tracked.tf": false, "new.txt": false, "template.txt": false} {
		if files.IsPrivate(name) != want {
			t.Errorf("%s should be private: %t", name, want)
		}
	}
}
