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
	release := w.publish("acme/widget", "2.4.0")
	w.Write(terraspaceProject())
	w.mends("app/stacks/web/"+lock, locked(full(release, "~> 2.0")), "--engine", "terraform").checked("app/stacks/web")
}

func TestTerraspaceKeepsTheVersionsOfItsBuild(t *testing.T) {
	w := newWorld(t)
	built, newest := w.publish("acme/widget", "2.4.0"), w.publish("acme/widget", "2.9.0")
	const build = ".terraspace-cache/eu-west-1/dev/stacks/web/" + lock
	w.Write(terraspaceProject())
	w.Write(files{build: widgetLock(append(built.Hashes("darwin_arm64"), bogusZH)...)})
	w.json("fix").is(1, "error unknown-hash "+strings.Replace(build, lock, "LOCK:4", 1), "error missing-lock app/stacks/web/main.tf:1").changed()

	w.Write(files{build: widgetLock(built.Hashes("darwin_arm64")...)})
	w.json("check").is(1, "error missing-lock app/stacks/web/main.tf:1 fixable")
	w.mends("app/stacks/web/"+lock, locked(full(built, "~> 2.0")))

	w.Remove("app/stacks/web/" + lock)
	w.Write(files{build: strings.ReplaceAll(w.Read(build), tfHost, tofuHost)})
	w.mends("app/stacks/web/"+lock, locked(full(built, "~> 2.0")), "--engine", "terraform")

	w.Remove("app/stacks/web/" + lock)
	w.Write(files{build: widgetLock(built.Hashes("darwin_arm64")...)})
	w.mends("app/stacks/web/"+lock, locked(full(newest, "~> 2.0")), "--upgrade")
}

func TestTerragruntUnitMayUseTheLockOfItsSource(t *testing.T) {
	w := newWorld(t)
	widget, gadget := w.widget("darwin_arm64"), w.publish("acme/gadget", "1.0.0")
	w.publish("acme/widget", "2.9.0")
	w.Write(files{"live/terragrunt.hcl": "terraform {\n  source = \"../prod\"\n}\n"})
	w.json("check", "live").is(1, macOnly+" fixable").checked("live")
	w.json("fix").is(0).changed("prod/" + lock)

	w.Write(files{"prod/.gitignore": lock + "\n"})
	w.json("check", "live").is(1, "error missing-lock live/terragrunt.hcl:2 fixable")
	w.Remove("prod/.gitignore")

	w.Write(files{"live/extra.tf": "module \"m\" {\n  source = \"./m\"\n}\n", "prod/m/main.tf": child("acme/gadget", "1.0.0")})
	w.mends("live/"+lock, locked(full(gadget, "1.0.0"), full(widget, "~> 2.4"))).changed("live/" + lock)
}
