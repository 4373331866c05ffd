package module_test

import (
	"testing"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestABrokenFileStillShowsItsBackend(t *testing.T) {
	const (
		backend = "terraform {\n  backend \"s3\" {\n    bucket = \"a\"\n  }\n}\n"
		fault   = "resource \"a\" \"b\" {\n"
	)
	check := func(name, text string, want bool) {
		t.Helper()
		summary := module.NewLoader(module.Config{Files: files{name: text}.fs()}).Summary(".", provider.Terraform)
		if summary.Backend != want || !summary.Broken {
			t.Errorf("backend %t and broken %t, want %t and true, for\n%s", summary.Backend, summary.Broken, want, text)
		}
	}
	for _, text := range []string{
		backend + fault,
		fault + backend,
		"locals {\n  a = \"unclosed\n}\n" + backend,
		"locals {\n  a = <<EOF\n}\n" + backend,
		"locals {\n  a = \"s3://b/*\" # it's \"{{ x }}\n  b = <<-EOF\n  /* {{ x }}\n  EOF\n  c = \"${d}\"\n" + backend,
		"<<<<<<< HEAD\n" + backend + "=======\n>>>>>>> other\n",
		"terraform {\r\n  backend \"s3\"\r\n  }\r\n}\r\n",
		"terraform { backend \"s3\" {} }\n",
		"terraform {\n  required_providers {}\n  cloud {\n",
	} {
		check("main.tf", text, true)
	}
	for _, text := range []string{
		fault,
		fault + "# backend \"s3\" {}\n// terraform { cloud {} }\n",
		fault + "/*\n" + backend + "*/\n",
		fault + "  a = <<EOF\n" + backend + "EOF\n",
		fault + "  a = \"terraform { cloud {} }\"\n  backend = \"s3\"\n",
		"terraform {}\n" + fault + "  backend {}\n  cloud {}\n  dynamic \"backend\" {}\n",
		backend + "{{ range .modules }}\n",
		backend + "{% if a %}\n",
		backend + "<% if a %>\n",
		backend + "${modules}\n",
		backend + "locals {\n  a = <YOUR_REGION>\n}\n",
		backend + "locals {\n  a = \"{{ index . \"a\" }}\"\n}\n",
	} {
		check("main.tf", text, false)
	}
	check("main.tf.json", `{"terraform": {"backend": {"s3": {}},}}`, true)
	check("main.tf.json", `{"terraform": {}, "resource": {"a": {"b": {"backend": {}}`, false)
	check("main.tf.json", `{"terraform": {"backend": {"s3": {{ settings }} }}}`, false)
}
