package cli_test

import (
	"strings"
	"testing"
)

func terraspaceProject() files {
	return files{
		".gitignore":                   ".terraspace-cache\n",
		"config/app.rb":                "Terraspace.configure { |config| config.logger.level = :info }\n",
		"config/terraform/provider.tf": "terraform {\n  required_version = \">= 1.5\"\n" + requiring(tfHost+"/acme/widget", "~> 2.0") + "}\n",
		"config/terraform/backend.tf":  "terraform {\n  backend \"s3\" {\n    key = \"<%= expansion(':ENV') %>\"\n<% if true %>\n    encrypt = true\n<% end %>\n  }\n}\n",
		"app/stacks/web/main.tf":       "resource \"widget_x\" \"a\" {}\n",
	}
}

func TestTerraspaceLockIsWrittenInTheStack(t *testing.T) {
	w := newWorld(t)
	release := w.Publish("acme/widget", "2.4.0")
	w.Write(terraspaceProject())
	w.Fixes("app/stacks/web/"+lock, locked(full(release, "~> 2.0")), "--engine", "terraform").Checked("app/stacks/web")
}

func TestTerraspaceKeepsTheVersionsOfItsBuild(t *testing.T) {
	w := newWorld(t)
	built, newest := w.Publish("acme/widget", "2.4.0"), w.Publish("acme/widget", "2.9.0")
	const build = ".terraspace-cache/eu-west-1/dev/stacks/web/" + lock
	w.Write(terraspaceProject())
	w.Write(files{build: widgetLock(append(built.Hashes("darwin_arm64"), bogusZH)...)})
	w.JSON("fix").Is(1, "error unknown-hash "+strings.Replace(build, lock, "LOCK:4", 1), "error missing-lock app/stacks/web/main.tf:1").Changed()

	w.Write(files{build: widgetLock(built.Hashes("darwin_arm64")...)})
	w.JSON("check").Is(1, "error missing-lock app/stacks/web/main.tf:1 fixable")
	w.Fixes("app/stacks/web/"+lock, locked(full(built, "~> 2.0")))

	w.Remove("app/stacks/web/" + lock)
	w.Write(files{build: strings.ReplaceAll(w.Read(build), tfHost, tofuHost)})
	w.Fixes("app/stacks/web/"+lock, locked(full(built, "~> 2.0")), "--engine", "terraform")

	w.Remove("app/stacks/web/" + lock)
	w.Write(files{build: widgetLock(built.Hashes("darwin_arm64")...)})
	w.Fixes("app/stacks/web/"+lock, locked(full(newest, "~> 2.0")), "--upgrade")
}

func TestTerragruntUnitMayUseTheLockOfItsSource(t *testing.T) {
	w := newWorld(t)
	widget, gadget := w.Widget("darwin_arm64"), w.Publish("acme/gadget", "1.0.0")
	w.Publish("acme/widget", "2.9.0")
	w.Write(files{"live/terragrunt.hcl": "terraform {\n  source = \"../prod\"\n}\n"})
	w.JSON("check", "live").Is(1, macOnly+" fixable").Checked("live")
	w.JSON("fix").Is(0).Changed("prod/" + lock)

	w.Write(files{"prod/.gitignore": lock + "\n"})
	w.JSON("check", "live").Is(1, "error missing-lock live/terragrunt.hcl:2 fixable")
	w.Remove("prod/.gitignore")

	w.Write(files{"live/extra.tf": "module \"m\" {\n  source = \"./m\"\n}\n", "prod/m/main.tf": child("acme/gadget", "1.0.0")})
	w.Fixes("live/"+lock, locked(full(gadget, "1.0.0"), full(widget, "~> 2.4"))).Changed("live/" + lock)
}
