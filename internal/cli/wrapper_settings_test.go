package cli_test

import (
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

func TestFixLocksNothingThatAWrapperMayChange(t *testing.T) {
	w := newWorld(t)
	w.Publish("acme/widget", "2.4.0")
	root := testkit.Root("acme/widget", "~> 2.4")
	w.Write(files{
		"atmos.yaml":                          "base_path: !env BASE\n",
		"components/terraform/plain/main.tf":  root,
		"components/terraform/pinned/main.tf": root,
		"stacks/prod.yaml":                    "components:\n  terraform:\n    pinned:\n      required_providers: {widget: {source: acme/widget, version: 2.1.0}}\n",
		"vendor.yaml":                         "spec:\n  sources:\n    - targets: [components/terraform/absent]\n",
	})
	w.JSON("fix").Changed("components/terraform/plain/"+lock).IsComplete(false).Is(1,
		"error missing-lock components/terraform/pinned/main.tf:1",
		"warning unread-module stacks/prod.yaml:4", "warning unread-module vendor.yaml:3")
}
