package cli_test

import (
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

const cdktfStack = `{"terraform": {"required_version": ">= 1.5", "backend": {"local": {}},
  "required_providers": {"widget": {"source": "acme/widget", "version": "~> 2.4"}}}}`

func TestCDKTFOutputIsCheckedIfTrackedOrNamed(t *testing.T) {
	const web = "app/cdktf.out/stacks/web"
	w := testkit.NewWorld(t)
	lock := testkit.Locked(testkit.Full(w.Publish("acme/widget", "2.4.0"), "~> 2.4"))
	w.Commit("Add a project", testkit.Files{
		"app/cdktf.json": "{}", ".gitignore": "cdktf.out\n", web + "/cdk.tf.json": cdktfStack, web + "/assets/m/main.tf": testkit.Root(),
	})
	testkit.Contains(t, w.Run("check").Stderr, "app/cdktf.json: the CDKTF project is not checked")
	w.JSON("check", web).Checked(web).Says("ignored-lock")

	w.Commit("Track the output", testkit.Files{".gitignore": ""})
	w.Fixes(testkit.LockOf(web), lock).Checked(web)
}

func TestTrackedLockIsCheckedInAToolsFolder(t *testing.T) {
	for _, dir := range []string{"node_modules/a", "a/.terragrunt-cache/b", ".terragrunt-stack/gone", "cdktf.out/other"} {
		t.Run(dir, func(t *testing.T) {
			w := testkit.NewWorld(t)
			w.WidgetRoot(dir, w.Publish("acme/widget", "2.4.0").Hashes("linux_amd64")...)
			w.Commit("Add a copy", nil)
			w.JSON("check").Checked().Says("missing-platform", testkit.LockOf(dir))
			w.JSON("check", dir).Checked(dir).Says("missing-platform")
		})
	}
}
